// The layout of SQLite's write-ahead log (`-wal`) and of its index (`-shm`): https://sqlite.org/walformat.html

export const WAL_HEADER_BYTES = 32;
export const FRAME_HEADER_BYTES = 24;
export const INDEX_HEADER_BYTES = 136;

const WAL_MAGIC = 0x377f0682;
const FORMAT_VERSION = 3_007_000;
const INDEX_BLOCK_BYTES = 32_768;
const FRAMES_PER_BLOCK = 4096;

type Checksum = readonly [number, number];

/** A commit: the log's first `frames` frames make a database of `pageCount` pages. */
export interface WalCommit {
  frames: number;
  pageCount: number;
  /** Each frame's checksum goes on from the one before. */
  checksum: Checksum;
}

export interface WalHeader {
  pageSize: number;
  /** They change whenever the log starts again from its top, and every frame repeats them. */
  salts: string;
  isBigEndian: boolean;
  checksum: Checksum;
}

export interface WalIndex extends WalCommit {
  salts: string;
  /** A checkpoint may have copied this many frames into the main file. It says so before it starts. */
  checkpointed: number;
}

/** `undefined` for a log that is empty, torn or no log. */
export function parseWalHeader(bytes: Buffer): WalHeader | undefined {
  if (bytes.length < WAL_HEADER_BYTES || (bytes.readUInt32BE(0) & ~1) !== WAL_MAGIC) return undefined;
  const isBigEndian = (bytes.readUInt32BE(0) & 1) === 1;
  const checksum = addToChecksum([0, 0], bytes.subarray(0, 24), isBigEndian);
  const pageSize = bytes.readUInt32BE(8);
  const isValid = bytes.readUInt32BE(4) === FORMAT_VERSION && isPageSize(pageSize) && isStoredAt(bytes, 24, checksum);
  return isValid ? { pageSize, salts: bytes.toString('hex', 16, 24), isBigEndian, checksum } : undefined;
}

/**
 * A writer updates the header's two copies one after the other, so they differ in mid-write. The index has its host's
 * byte order: one from a big-endian host is not recognised, and the log is then read without it.
 */
export function parseWalIndex(bytes: Buffer): WalIndex | undefined {
  if (bytes.length < INDEX_HEADER_BYTES || bytes.readUInt32LE(0) !== FORMAT_VERSION) return undefined;
  const word = (offset: number): number => bytes.readUInt32LE(offset);
  const [first, second] = addToChecksum([0, 0], bytes.subarray(0, 40), false);
  if (bytes.compare(bytes, 48, 96, 0, 48) !== 0 || first !== word(40) || second !== word(44)) return undefined;
  return {
    frames: word(16),
    pageCount: word(20),
    checksum: [word(24), word(28)],
    salts: bytes.toString('hex', 32, 40),
    checkpointed: Math.max(word(96), word(128)),
  };
}

export function isPageSize(bytes: number): boolean {
  return bytes >= 512 && bytes <= 65_536 && (bytes & (bytes - 1)) === 0;
}

/** Frames count from 1. */
export function frameOffset({ pageSize }: WalHeader, frame: number): number {
  return WAL_HEADER_BYTES + (frame - 1) * (FRAME_HEADER_BYTES + pageSize);
}

/** Where the index lists the page numbers of the frames after `after` and up to `last`, four bytes each. */
export function indexRanges(after: number, last: number): { offset: number; length: number }[] {
  const ranges = [];
  // The header takes the place of the first entries of the first block.
  const skipped = INDEX_HEADER_BYTES / 4;
  for (let slot = after + skipped; slot < last + skipped;) {
    const [block, within] = [Math.floor(slot / FRAMES_PER_BLOCK), slot % FRAMES_PER_BLOCK];
    const count = Math.min(FRAMES_PER_BLOCK - within, last + skipped - slot);
    ranges.push({ offset: block * INDEX_BLOCK_BYTES + 4 * within, length: 4 * count });
    slot += count;
  }
  return ranges;
}

export interface WalFrame {
  page: number;
  data: Buffer;
  checksum: Checksum;
  /** The size of the database, in the frame that ends a commit; otherwise 0. */
  pageCount: number;
}

/** The frames in `bytes` that go on from the checksum `before`. What follows them is torn, or left from an earlier log. */
export function parseFrames(bytes: Buffer, wal: WalHeader, before: Checksum): WalFrame[] {
  const frames: WalFrame[] = [];
  const size = FRAME_HEADER_BYTES + wal.pageSize;
  for (let at = 0; at + size <= bytes.length && bytes.toString('hex', at + 8, at + 16) === wal.salts; at += size) {
    const data = bytes.subarray(at + FRAME_HEADER_BYTES, at + size);
    const ofHeader = addToChecksum(frames.at(-1)?.checksum ?? before, bytes.subarray(at, at + 8), wal.isBigEndian);
    const checksum = addToChecksum(ofHeader, data, wal.isBigEndian);
    if (!isStoredAt(bytes, at + 16, checksum)) break;
    frames.push({ page: bytes.readUInt32BE(at), data, checksum, pageCount: bytes.readUInt32BE(at + 4) });
  }
  return frames;
}

function addToChecksum([first, second]: Checksum, bytes: Buffer, isBigEndian: boolean): Checksum {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += 8) {
    first = (first + words.getInt32(at, !isBigEndian) + second) | 0;
    second = (second + words.getInt32(at + 4, !isBigEndian) + first) | 0;
  }
  return [first >>> 0, second >>> 0];
}

function isStoredAt(bytes: Buffer, offset: number, [first, second]: Checksum): boolean {
  return bytes.readUInt32BE(offset) === first && bytes.readUInt32BE(offset + 4) === second;
}
