// Some forks copy their parent's records and leave no mark of it. They are known only by opening with the same record.
import { Unreachable } from '../source/source.ts';
import { readBytes } from '../transcript/bytes.ts';
import { readRecords } from '../transcript/records.ts';
import type { Reading } from './reading.ts';
import type { Library, Transcript } from './transcript.ts';

export interface Relative {
  library: Library;
  transcript: Transcript;
  reading: Pick<Reading, 'firstRecord' | 'copiedBytes'> & { session: Pick<Reading['session'], 'meta'> };
}

interface Mark {
  id: string;
  at: number | undefined;
  end: number;
}

/** For each that shares its opening with another and has not been compared yet, how many of its bytes are a copy. */
export async function findCopies<Member extends Relative>(members: Iterable<Member>): Promise<Map<Member, number>> {
  const families = new Map<string, Member[]>();
  for (const member of members) {
    const { firstRecord, session } = member.reading;
    if (firstRecord !== undefined && session.meta.forkedFrom === undefined)
      families.set(firstRecord, [...(families.get(firstRecord) ?? []), member]);
  }
  const copied = new Map<Member, number>();
  for (const family of families.values()) {
    if (family.length < 2 || family.every(({ reading }) => reading.copiedBytes !== undefined)) continue;
    const marked = await Promise.all(family.map(async (member) => ({ member, marks: await marksOf(member) })));
    const modifiedAt = ({ member }: (typeof marked)[number]): number => member.transcript.file.modifiedAt;
    marked.sort((a, b) => elderFirst(a.marks, b.marks) || modifiedAt(a) - modifiedAt(b));
    const owned = new Set<string>();
    for (const { member, marks } of marked) {
      const firstOwn = marks.findIndex(({ id }) => !owned.has(id));
      const bytes = marks[(firstOwn < 0 ? marks.length : firstOwn) - 1]?.end ?? 0;
      if (bytes !== member.reading.copiedBytes) copied.set(member, bytes);
      for (const { id } of marks) owned.add(id);
    }
  }
  return copied;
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
