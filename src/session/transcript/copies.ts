// Some forks copy their parent's records and leave no other sign of it, so the shared past would be counted twice. They
// are found by opening with the same record, and compared to see whose that past is.
import { type FileInfo, Unreachable } from '../../machine/source/source.ts';
import type { Transcript } from '../../store/store.ts';
import type { Meta } from '../events.ts';
import type { CopiedPrefix, ReadContext, ReadProgress } from './events.ts';

export interface CopyCandidate {
  context: ReadContext;
  transcript: Transcript;
  folded: Pick<ReadProgress, 'firstRecord' | 'copied'> & { session: { meta: Meta } };
}

interface RecordMark {
  id: string;
  at: number | undefined;
  /** The offset just after the record. */
  end: number;
}

/** The candidates whose `copied` is out of date, each with its new value. */
export async function findCopies<Member extends CopyCandidate>(
  candidates: Iterable<Member>,
): Promise<[Member, CopiedPrefix | undefined][]> {
  const families = new Map<string | Member, Member[]>();
  for (const member of candidates) {
    const { firstRecord, session } = member.folded;
    // A fork that says so has already marked its copied records.
    const key = session.meta.forkedFrom === undefined ? (firstRecord ?? member) : member;
    if (!families.get(key)?.push(member)) families.set(key, [member]);
  }
  const changes: [Member, CopiedPrefix | undefined][] = [];
  for (const family of families.values()) {
    if (family.length > 1) changes.push(...(await compare(family)));
    else if (family[0]?.folded.copied) changes.push([family[0], undefined]);
  }
  return changes;
}

async function compare<Member extends CopyCandidate>(members: readonly Member[]): Promise<[Member, CopiedPrefix][]> {
  const family = members
    .map(({ transcript }) => transcript.id)
    .sort()
    .join();
  const isUpToDate = ({ folded: { copied }, transcript }: Member): boolean =>
    copied?.family === family && transcript.file.size <= (copied.untilSize ?? Infinity);
  if (members.every(isUpToDate)) return [];

  const marked: (FileInfo & { member: Member; marks: RecordMark[] })[] = [];
  // One at a time, since each may hold a very long line.
  for (const member of members) marked.push({ member, ...member.transcript.file, marks: await marksOf(member) });
  marked.sort((a, b) => originalFirst(a.marks, b.marks) || a.modifiedAt - b.modifiedAt || (a.path < b.path ? -1 : 1));
  const owned = new Set<string>();
  return marked.map(({ member, size, marks }) => {
    const firstOwn = marks.findIndex(({ id }) => !owned.has(id));
    const bytes = marks[(firstOwn < 0 ? marks.length : firstOwn) - 1]?.end ?? 0;
    for (const { id } of marks) owned.add(id);
    // One whose last record is also another's may be a copy that is still being written.
    const last = marks.length - 1;
    const hasParted = marked.every((other) => other.member === member || other.marks[last]?.id !== marks[last]?.id);
    return [member, { bytes, family, untilSize: hasParted ? undefined : size }];
  });
}

/** The shared past goes to the one that stops where they part, or else to the one that went on sooner. */
function originalFirst(one: readonly RecordMark[], other: readonly RecordMark[]): number {
  const parting = one.findIndex(({ id }, at) => id !== other[at]?.id);
  if (parting < 0) return one.length - other.length;
  return (one[parting]?.at ?? 0) - (other[parting]?.at ?? 0);
}

async function marksOf({ context: { store, reader }, transcript }: CopyCandidate): Promise<RecordMark[]> {
  const marks: RecordMark[] = [];
  try {
    for await (const { records } of store.read(transcript, { skips: reader.skips }))
      for (const { record, offset, length } of records) {
        const mark = record && reader.markOf?.(record);
        if (mark) marks.push({ ...mark, end: offset + length });
      }
  } catch (error) {
    // The fold meets the same fault, and reports it.
    if (error instanceof Unreachable) throw error;
  }
  return marks;
}
