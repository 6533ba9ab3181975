// A list of sessions can have thousands, of which a handful change at a time, and an item that changes is a new object.
// Comparing references costs a small part of looking inside each, so these work only on the parts that differ.

const CHUNK_LENGTH = 64;

type Chunks<Item> = readonly (readonly Item[])[];

/** Several functions are given each list, and only the first need compare it with the one before. */
const knownChunks = new WeakMap<object, Chunks<unknown>>();

/** The last chunk comes first, since that end has the old sessions. One that is as `before` is the same array. */
function chunksOf<Item>(items: readonly Item[], before: Chunks<Item>): Chunks<Item> {
  const known = knownChunks.get(items);
  if (known) return known as Chunks<Item>;
  const chunks: (readonly Item[])[] = [];
  for (let end = items.length; end > 0; end -= CHUNK_LENGTH) {
    const [chunk, earlier] = [items.slice(Math.max(0, end - CHUNK_LENGTH), end), before[chunks.length]];
    chunks.push(earlier && isSameList(earlier, chunk) ? earlier : chunk);
  }
  knownChunks.set(items, chunks);
  return chunks;
}

/**
 * Applies `compute` to a list a chunk at a time, and joins the results. A chunk that is as it was in the last call, with
 * the same further arguments, is not computed again. No list may be changed once it has been given.
 */
export function chunked<Item, Rest extends unknown[], Result>(
  compute: (items: readonly Item[], ...rest: Rest) => readonly Result[],
): (items: readonly Item[], ...rest: Rest) => readonly Result[] {
  let last: { chunks: Chunks<Item>; rest: Rest; parts: Chunks<Result>; joined: readonly Result[] } | undefined;
  return (items, ...rest) => {
    const chunks = chunksOf(items, last?.chunks ?? []);
    const kept = last && isSameList(last.rest, rest) ? last : undefined;
    if (kept?.chunks === chunks) return kept.joined;
    const parts = chunks.map((chunk, at) => (chunk === kept?.chunks[at] ? kept.parts[at]! : compute(chunk, ...rest)));
    last = { chunks, rest, parts, joined: ([] as Result[]).concat(...parts.toReversed()) };
    return last.joined;
  };
}

export function chunkedFilter<Item, Rest extends unknown[]>(
  passes: (item: Item, ...rest: Rest) => boolean,
): (items: readonly Item[], ...rest: Rest) => readonly Item[] {
  const filter = chunked((items: readonly Item[], ...rest: Rest) => items.filter((item) => passes(item, ...rest)));
  return (items, ...rest) => {
    const passed = filter(items, ...rest);
    return passed.length === items.length ? items : passed;
  };
}

export function isSameList<Item>(one: readonly Item[], other: readonly Item[]): boolean {
  let at = one.length;
  if (at !== other.length) return false;
  while (at-- > 0) if (one[at] !== other[at]) return false;
  return true;
}

/** How many of their last items two lists have in common. */
export function sharedEndLength<Item>(one: readonly Item[], other: readonly Item[]): number {
  const most = Math.min(one.length, other.length);
  let length = 0;
  while (length < most && one[one.length - 1 - length] === other[other.length - 1 - length]) length++;
  return length;
}
