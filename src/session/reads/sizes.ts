/** The sizes of a session's reads: exact at first, and then counted by three significant digits, to stay bounded. */
export interface Sizes {
  exact: number[];
  rounded?: Record<string, number>;
}

const MAX_EXACT = 1000;

export function addSize(sizes: Sizes, bytes: number): void {
  if (sizes.exact.length < MAX_EXACT) {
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
