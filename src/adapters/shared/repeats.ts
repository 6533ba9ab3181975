// Agents append earlier records again after a compaction or a resume, with the ids and times that they first had.

/** The records read so far. Only hashes are kept, since checkpoints hold this. */
export interface SeenRecords {
  hashes: number[];
  /** A Bloom filter of the dropped hashes, 16 bits to a number. It may claim one that it never held, but denies none. */
  dropped?: number[];
  /** The filter is asked about records up to this time: the latest that was dropped, unless that lay in the future. */
  droppedUntil?: number;
  /** The latest time up to the end of the next drop. */
  nextDropUntil?: number;
  /** The latest time of any record so far. */
  latestAt?: number;
}

/** Hashes are dropped this many at a time, when there are twice as many. */
const HASHES_PER_DROP = 2048;
const FILTER_BITS = 2 ** 17;

/**
 * Notes a record, and says whether it was read before. The filter fills up in a very long session, so it is asked only
 * about a record that is old enough to have been dropped. Age alone would not do, since a clock can be set back.
 */
export function isRepeat(seen: SeenRecords, id: string | undefined, at: number | undefined): boolean {
  if (!id) return false;
  const hash = hashOf(id);
  if (seen.hashes.includes(hash)) return true;
  if ((at ?? Infinity) <= (seen.droppedUntil ?? -1) && mayHaveDropped(seen, hash)) return true;
  const count = seen.hashes.push(hash);
  seen.latestAt = Math.max(seen.latestAt ?? 0, at ?? 0);
  if (count === 2 * HASHES_PER_DROP) {
    const dropped = (seen.dropped ??= Array.from({ length: FILTER_BITS / 16 }, () => 0));
    for (const bit of seen.hashes.splice(0, HASHES_PER_DROP).flatMap(bitsOf)) dropped[bit >> 4]! |= 1 << (bit & 15);
    // One record dated in the future must not make all that follow it seem old.
    seen.droppedUntil = Math.min(seen.nextDropUntil ?? 0, (at ?? Infinity) - 1);
  }
  if (count % HASHES_PER_DROP === 0) seen.nextDropUntil = seen.latestAt;
  return false;
}

function mayHaveDropped({ dropped = [] }: SeenRecords, hash: number): boolean {
  return bitsOf(hash).every((bit) => (dropped[bit >> 4] ?? 0) & (1 << (bit & 15)));
}

function bitsOf(hash: number): number[] {
  return [0, 1, 2].map((part) => Math.floor(hash / FILTER_BITS ** part) % FILTER_BITS);
}

/** 52 bits, from two multiplicative hashes. It runs for every record, where a digest would be several times slower. */
function hashOf(text: string): number {
  let high = 0x811c9dc5;
  let low = text.length;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    high = Math.imul(high ^ code, 0x01000193);
    low = Math.imul(low ^ (low >>> 15) ^ code, 0x9e3779b1);
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}
