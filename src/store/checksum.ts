// A file that was edited in place and then appended to looks, by its size and times, like one that was only appended to.
// The only way to tell is to read the old bytes again, so a cursor carries their checksum. That costs a small fraction
// of parsing them.
import { crc32 } from 'node:zlib';
import type { FileInfo } from '../machine/source/source.ts';
import { readBytes } from './bytes.ts';
import { type ByteReader, Rewritten } from './store.ts';

/** How much of a file's end is checked: about 20 ms of work here, and one short read over a link. */
const CHECKED_BYTES = { local: 32 * 2 ** 20, remote: 256 * 1024 };

/** The CRC-32 of a file's bytes from one offset to another. */
export interface RangeChecksum {
  from: number;
  to: number;
  crc: number;
}

export function checkedBytes({ isRemote }: Pick<ByteReader, 'isRemote'>): number {
  return isRemote ? CHECKED_BYTES.remote : CHECKED_BYTES.local;
}

/** One that has yet to take in any bytes, and will cover the end of a file of this size. */
export function emptyChecksum(bytes: ByteReader, size: number): RangeChecksum {
  const from = Math.max(0, size - checkedBytes(bytes));
  return { from, to: from, crc: 0 };
}

/** Takes in what a chunk that was read at `offset` has beyond the range. */
export function extendChecksum(sum: RangeChecksum, chunk: Buffer, offset: number): RangeChecksum {
  const end = offset + chunk.length;
  if (offset > sum.to || end <= sum.to) return sum;
  return { from: sum.from, to: end, crc: crc32(chunk.subarray(sum.to - offset), sum.crc) };
}

/** Throws `Rewritten` if the range has changed. Otherwise returns the checksum of its end, so that it does not grow for good. */
export async function verifyChecksum(bytes: ByteReader, file: FileInfo, sum: RangeChecksum): Promise<RangeChecksum> {
  const from = Math.max(sum.from, sum.to - checkedBytes(bytes));
  let whole: RangeChecksum = { from: sum.from, to: sum.from, crc: 0 };
  let end: RangeChecksum = { from, to: from, crc: 0 };
  for await (const chunk of readBytes(bytes, file, sum.from, sum.to)) {
    if (from > sum.from) end = extendChecksum(end, chunk, whole.to);
    whole = extendChecksum(whole, chunk, whole.to);
  }
  if (whole.to !== sum.to || whole.crc !== sum.crc) throw new Rewritten();
  return from > sum.from ? end : sum;
}
