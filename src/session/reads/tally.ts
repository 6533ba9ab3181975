export interface Tally {
  count: number;
  bytes: number;
}

/** A key that was never counted is absent. */
export type Tallies<Key extends string> = Partial<Record<Key, Tally>>;

export function addTo<Key extends string>(tallies: Tallies<Key>, key: Key, bytes: number, count = 1): void {
  const tally = (tallies[key] ??= { count: 0, bytes: 0 });
  tally.count += count;
  tally.bytes += bytes;
}

export function total(tallies: readonly (Tally | undefined)[]): Tally {
  const sum = { count: 0, bytes: 0 };
  for (const tally of tallies) {
    sum.count += tally?.count ?? 0;
    sum.bytes += tally?.bytes ?? 0;
  }
  return sum;
}

export function addAll<Key extends string>(tallies: Tallies<Key>, more: Tallies<Key>): void {
  for (const [key, { bytes, count }] of Object.entries(more) as [Key, Tally][]) addTo(tallies, key, bytes, count);
}

/** The sizes of a session's reads: exact at first, and then counted by three significant digits, to stay bounded. */
export interface Sizes {
  exact: number[];
  rounded?: Record<string, number>;
}

const MAX_EXACT_SIZES = 1000;

export function addSize(sizes: Sizes, bytes: number): void {
  if (sizes.exact.length < MAX_EXACT_SIZES) {
    sizes.exact.push(bytes);
    return;
  }
  const rounded = (sizes.rounded ??= {});
  const key = bytes.toExponential(2);
  rounded[key] = (rounded[key] ?? 0) + 1;
}

export function* eachSize({ exact, rounded = {} }: Sizes): Generator<[bytes: number, count: number]> {
  for (const bytes of exact) yield [bytes, 1];
  for (const [key, count] of Object.entries(rounded)) yield [Number(key), count];
}
