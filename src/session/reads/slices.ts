import type { Extent, LineRange } from '../../shell/command.ts';

// A checkpoint may hold thousands of these, so they are tuples. `step` is the ledger's step at the part's latest read.

/** A `to` of 0 is the file's end. */
type Slice = readonly [from: number, to: number, reads: number, step: number];
type Excerpt = [name: string, bytes: number, reads: number, step: number];

/** Which parts of one file were read, how often and how lately. */
export interface Slices {
  /** In order of their first line. Copies of a session share the list, so it is replaced, and never changed. */
  slices: readonly Slice[];
  excerpts?: Excerpt[];
}

const MAX_SLICES = 64;
const MAX_EXCERPTS = 8;

/** Whether all of `extent` has been read after the step `since`. */
export function wasRead(file: Slices, extent: Extent, since: number, bytes?: number): boolean {
  if (typeof extent !== 'string') return extent.every((range) => covers(file.slices, range, since));
  const same = file.excerpts?.find(([name]) => name === extent);
  // `tail` on a growing log shows new lines each time, so an excerpt whose size has changed is not a repeat.
  if (same && bytes !== undefined && bytes !== same[1]) return false;
  return (same !== undefined && same[3] > since) || covers(file.slices, { from: 1 }, since);
}

function covers(slices: readonly Slice[], range: LineRange, since: number): boolean {
  let next = range.from;
  for (const [from, to, , step] of slices) {
    if (from > next) return false;
    if (step <= since) continue;
    if (to === 0 || to >= (range.to ?? Infinity)) return true;
    next = Math.max(next, to + 1);
  }
  return false;
}

export function markRead(file: Slices, extent: Extent, step: number, bytes: number): void {
  if (typeof extent === 'string') markExcerpt((file.excerpts ??= []), extent, step, bytes);
  else for (const { from, to = 0 } of extent) file.slices = withSlice(file.slices, from, to, step);
}

function withSlice(before: readonly Slice[], from: number, to: number, step: number): Slice[] {
  const same = before.find((slice) => slice[0] === from && slice[1] === to);
  if (same) return before.with(before.indexOf(same), [from, to, same[2] + 1, step]);
  const slices = [...before];
  if (slices.length >= MAX_SLICES) dropLeastRead(slices);
  slices.splice(slices.findLastIndex((slice) => slice[0] <= from) + 1, 0, [from, to, 1, step]);
  return slices;
}

function markExcerpt(excerpts: Excerpt[], name: string, step: number, bytes: number): void {
  const same = excerpts.find((excerpt) => excerpt[0] === name);
  if (same) excerpts[excerpts.indexOf(same)] = [name, bytes, same[2] + 1, step];
  else if (excerpts.push([name, bytes, 1, step]) > MAX_EXCERPTS) dropLeastRead(excerpts);
}

/** Drops the oldest of the least read. Forgetting can hide a repeat, but never invent one. */
function dropLeastRead(parts: (Slice | Excerpt)[]): void {
  const leastRead = parts.reduce((a, b) => ((a[2] - b[2] || a[3] - b[3]) <= 0 ? a : b));
  parts.splice(parts.indexOf(leastRead), 1);
}

export interface PartReads {
  /** `121-260`, `40-end`, `whole file`, or a name such as `last 20`. */
  label: string;
  /** Absent where the line numbers are not known. */
  lines?: LineRange;
  reads: number;
}

/** The parts of a file that were read, from its top down. */
export function partsRead({ slices, excerpts = [] }: Slices): PartReads[] {
  return [
    ...slices.map(([from, to, reads]) => ({ label: labelOf(from, to), lines: to ? { from, to } : { from }, reads })),
    ...excerpts.map(([label, , reads]) => ({ label, reads })),
  ];
}

function labelOf(from: number, to: number): string {
  if (to === 0) return from === 1 ? 'whole file' : `${from}-end`;
  return from === to ? `${from}` : `${from}-${to}`;
}
