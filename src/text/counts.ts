export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function increase<Key>(counts: Map<Key, number>, key: Key, by = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + by);
}

/** The sum for each name, the largest first and then by name. */
export function mostFirst(entries: Iterable<readonly [name: string, count: number]>): [string, number][] {
  const counts = new Map<string, number>();
  for (const [name, count] of entries) increase(counts, name, count);
  return [...counts].sort(([a, aCount], [b, bCount]) => bCount - aCount || (a < b ? -1 : 1));
}
