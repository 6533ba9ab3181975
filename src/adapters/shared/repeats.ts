// Agents append earlier records again after a compaction or a resume, with the ids and times that they first had.

/** The records read so far. Only hashes are kept, since checkpoints hold this. */
export interface SeenRecords {
  hashes: number[];
  /** A Bloom filter of the dropped hashes, 16 bits to a number. It may claim one that it never held, but denies none. */
  dropped?: number[];
  /** Once hashes have been dropped, the time of the latest record among them. */
  droppedUntil?: number;
  /** The time of the latest record that the next drop will remove. */
  nextDropUntil?: number;
  /** The time of the last record that had one. */
  notedAt?: number;
}

/** Hashes are dropped this many at a time, when there are twice as many. */
const HASHES_PER_DROP = 2048;
const FILTER_BITS = 2 ** 16;

/**
 * Notes a record, and says whether it was read before. One that is older than thousands of records before it must be
 * a repeat too, so a session of any length is covered, unless the filter shows it to be new: the clock was then set back.
 */
export function isRepeat(seen: SeenRecords, id: string | undefined, at: number | undefined): boolean {
  if (!id) return false;
  const hash = hashOf(id);
  if (seen.hashes.includes(hash)) return true;
  if ((at ?? Infinity) <= (seen.droppedUntil ?? -1)) {
    if (bitsOf(hash).every((bit) => (seen.dropped?.[bit >> 4] ?? 0) & (1 << (bit & 15)))) return true;
    seen.droppedUntil = undefined;
  }
  const count = seen.hashes.push(hash);
  const notedAt = (seen.notedAt = at ?? seen.notedAt);
  if (count === 2 * HASHES_PER_DROP) {
    const dropped = (seen.dropped ??= Array.from({ length: FILTER_BITS / 16 }, () => 0));
    for (const bit of seen.hashes.splice(0, HASHES_PER_DROP).flatMap(bitsOf)) dropped[bit >> 4]! |= 1 << (bit & 15);
    // If time has not moved on since, the clock was set back, and times prove nothing.
    seen.droppedUntil = (seen.nextDropUntil ?? Infinity) < (notedAt ?? 0) ? seen.nextDropUntil : undefined;
  }
  if (count % HASHES_PER_DROP === 0) seen.nextDropUntil = notedAt;
  return false;
}

function bitsOf(hash: number): number[] {
  return [hash % FILTER_BITS, Math.floor(hash / 2 ** 32) % FILTER_BITS];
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
