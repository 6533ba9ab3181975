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
