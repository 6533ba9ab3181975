import { clip } from '../text/clean.ts';
import { digest } from '../text/digest.ts';
import { isWholeFile, type Extent, type LineRange } from './command.ts';

const MAX_NAME_LENGTH = 80;
const MAX_RANGES = 64;

/** What is left of a file when `second` is taken from the lines that `first` took. */
export function narrow(first: Extent, second: Extent): Extent {
  if (isWholeFile(first)) return second;
  if (isWholeFile(second)) return first;
  const [outer] = typeof first === 'string' || first.length > 1 ? [] : first;
  return (outer && within(outer, second)) ?? namedExtent(`${nameOf(first)} | ${nameOf(second)}`);
}

function within({ from: start, to: end = Infinity }: LineRange, inner: Extent): Extent | undefined {
  if (typeof inner === 'string') {
    // `head -50 | tail -10` is a way to ask for lines 41 to 50.
    const count = Number(/^last (\d+)$/.exec(inner)?.[1]);
    return lineExtent([{ from: Math.max(start, end - count + 1), to: end }]);
  }
  const moved = inner.map(({ from, to = Infinity }) => ({ from: from + start - 1, to: Math.min(to + start - 1, end) }));
  return lineExtent(moved.filter(({ from }) => from <= end));
}

/** Ranges in order, with those that touch joined. A `to` of `Infinity` is the end. Nothing unless all make sense. */
export function lineExtent(ranges: readonly Required<LineRange>[]): Extent | undefined {
  const isValid = ({ from, to }: Required<LineRange>): boolean =>
    Number.isSafeInteger(from) && from >= 1 && to >= from && (to === Infinity || Number.isSafeInteger(to));
  if (ranges.length === 0 || ranges.length > MAX_RANGES || !ranges.every(isValid)) return undefined;

  const joined: Required<LineRange>[] = [];
  for (const range of ranges.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && range.from <= last.to + 1) last.to = Math.max(last.to, range.to);
    else joined.push({ from: range.from, to: range.to });
  }
  return joined.map(({ from, to }) => (to === Infinity ? { from } : { from, to }));
}

/** Lines whose numbers are unknown, named by how they were chosen. A long name ends in a digest, so that it stays distinct. */
export function namedExtent(name: string): Extent {
  if (name.length <= MAX_NAME_LENGTH) return name;
  return `${clip(name, MAX_NAME_LENGTH - 8)}${digest(name).slice(0, 8)}`;
}

export function nameOf(extent: Extent): string {
  return typeof extent === 'string' ? extent : extent.map(({ from, to }) => `${from}-${to ?? 'end'}`).join(',');
}
