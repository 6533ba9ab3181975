// Some forks copy their parent's records and leave no mark of it. They are known only by opening with the same record.
import { Unreachable } from '../../machine/source/source.ts';
import { readBytes } from '../../store/bytes.ts';
import { readRecords } from '../../store/jsonl.ts';
import type { Reading } from './folded.ts';
import type { Copied, Library, Transcript } from './events.ts';

export interface Relative {
  library: Library;
  transcript: Transcript;
  reading: Pick<Reading, 'firstRecord' | 'copied'> & { session: Pick<Reading['session'], 'meta'> };
}

interface Mark {
  id: string;
  at: number | undefined;
  end: number;
}

/** What has changed: for each, how much of it is a copy, or `undefined` if it no longer has a relative. */
export async function findCopies<Member extends Relative>(
  members: Iterable<Member>,
): Promise<Map<Member, Copied | undefined>> {
  const families = new Map<string | Member, Member[]>();
  for (const member of members) {
    const { firstRecord, session } = member.reading;
    const key = session.meta.forkedFrom === undefined ? (firstRecord ?? member) : member;
    families.set(key, [...(families.get(key) ?? []), member]);
  }
  const changes = new Map<Member, Copied | undefined>();
  for (const family of families.values()) {
    if (family.length > 1) for (const [member, copied] of await compare(family)) changes.set(member, copied);
    else if (family[0]?.reading.copied) changes.set(family[0], undefined);
  }
  return changes;
}

async function compare<Member extends Relative>(members: readonly Member[]): Promise<[Member, Copied][]> {
  const family = members
    .map(({ transcript }) => transcript.id)
    .sort()
    .join();
  const stillHolds = ({ reading: { copied }, transcript }: Member): boolean =>
    copied?.family === family && transcript.file.size <= (copied.untilSize ?? Infinity);
  if (members.every(stillHolds)) return [];

  const marked = await Promise.all(
    members.map(async (member) => ({ member, ...member.transcript.file, marks: await marksOf(member) })),
  );
  marked.sort((a, b) => elderFirst(a.marks, b.marks) || a.modifiedAt - b.modifiedAt);
  const owned = new Set<string>();
  return marked.map(({ member, size, marks }) => {
    const firstOwn = marks.findIndex(({ id }) => !owned.has(id));
    const bytes = marks[(firstOwn < 0 ? marks.length : firstOwn) - 1]?.end ?? 0;
    for (const { id } of marks) owned.add(id);
    // One that has yet to part from another may be only half written.
    const last = marks.length - 1;
    const hasParted = marked.every((other) => other.member === member || other.marks[last]?.id !== marks[last]?.id);
    return [member, { bytes, family, untilSize: hasParted ? undefined : size }];
  });
}

/** The shared past goes to the one that stops where they part, or else to the one that went on sooner. */
function elderFirst(one: readonly Mark[], other: readonly Mark[]): number {
  const parting = one.findIndex(({ id }, at) => id !== other[at]?.id);
  if (parting < 0) return one.length - other.length;
  return (one[parting]?.at ?? 0) - (other[parting]?.at ?? 0);
}

async function marksOf({ library, transcript }: Relative): Promise<Mark[]> {
  const marks: Mark[] = [];
  try {
    for await (const batch of readRecords(
      readBytes(library, transcript.file),
      { offset: 0, seal: '' },
      library.reader.skips,
    ))
      for (const { record, offset, length } of batch) {
        const mark = record && library.reader.markOf?.(record);
        if (mark) marks.push({ ...mark, end: offset + length });
      }
  } catch (error) {
    if (error instanceof Unreachable) throw error;
  }
  return marks;
}
