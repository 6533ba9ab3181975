import { asNumber, asObjects, asText } from '../../store/json.ts';
import { readState, writeState } from '../../store/state-file.ts';

/** A session's latest known finish, and whether the user has looked at it. */
export interface Mark {
  key: string;
  finishedAt: number;
  seen: boolean;
  /** How many times the user has marked this finish unseen again. */
  unseenTimes?: number;
  /** Stands in for `finishedAt` when marks are compared, on one that follows a mark made while a clock ran fast. */
  order?: number;
}

export type Marks = ReadonlyMap<string, Mark>;

export const MAX_MARKS = 2000;

export function orderOf({ order, finishedAt }: Mark): number {
  return order ?? finishedAt;
}

/** A later finish wins, then a later marking as unseen, then seen. So writers agree in whatever order they merge. */
function beats(mark: Mark, other: Mark | undefined): boolean {
  if (!other || orderOf(other) !== orderOf(mark)) return !other || orderOf(mark) > orderOf(other);
  const lead = (mark.unseenTimes ?? 0) - (other.unseenTimes ?? 0);
  return lead === 0 ? mark.seen && !other.seen : lead > 0;
}

/** Gives `marks` itself where `more` adds nothing. */
export function merge(marks: Marks, more: Iterable<Mark>): Marks {
  const merged = new Map(marks);
  for (const mark of more) if (beats(mark, merged.get(mark.key))) merged.set(mark.key, mark);
  const kept = [...merged.values()]
    .sort((a, b) => b.finishedAt - a.finishedAt || (a.key < b.key ? -1 : 1))
    .slice(0, MAX_MARKS);
  return kept.every((mark) => marks.get(mark.key) === mark) ? marks : new Map(kept.map((mark) => [mark.key, mark]));
}

export function readMarks(file: string): Marks {
  const marks = asObjects(readState(file).marks).flatMap((entry) => {
    const key = asText(entry.key);
    const finishedAt = asNumber(entry.finishedAt);
    return key === undefined || finishedAt === undefined
      ? []
      : [
          {
            key,
            finishedAt,
            seen: entry.seen === true,
            unseenTimes: asNumber(entry.unseenTimes),
            order: asNumber(entry.order),
          },
        ];
  });
  return merge(new Map(), marks);
}

/** Adds what the file lacks to it, and gives the marks of both. */
export function shareMarks(file: string, marks: Marks): Marks {
  const stored = readMarks(file);
  const all = merge(stored, marks.values());
  if (all !== stored) writeState(file, { marks: [...all.values()] });
  return merge(marks, all.values());
}
