// One consistent state of a live SQLite database, read with nothing but `stat` and byte ranges.
//
// SQLite's own readers take a lock, which keeps a checkpoint from overwriting the pages that they need. We take none, so
// we read first and check afterwards: `verify` proves that no page read since the last check can have been overwritten.
// Pages may hold login tokens. They stay in this object, and are never saved.
import type { ByteRange, FileInfo, Source } from '../../machine/source/source.ts';
import { Unreadable } from '../store.ts';
import {
  FRAME_HEADER_BYTES,
  frameOffset,
  INDEX_HEADER_BYTES,
  indexRanges,
  isPageSize,
  parseFrames,
  parseWalHeader,
  parseWalIndex,
  WAL_HEADER_BYTES,
  type WalCommit,
  type WalFrame,
  type WalHeader,
  type WalIndex,
} from './wal.ts';

const MAGIC = 'SQLite format 3\0';
const DATABASE_HEADER_BYTES = 100;
/** Up to this many new frames are read whole. For more, the index says which pages they hold, in four bytes each. */
const MAX_FRAMES_READ_WHOLE = 32;
const MAX_SCAN_BYTES = 2 ** 20;
/** On a remote host each range costs two processes, so ranges of the main file this near each other are read as one. */
const MAX_GAP_PAGES = 4;
const MAX_READ_AHEAD_PAGES = 256;

/** The first bytes of a database's files. */
interface Heads {
  /** While this stays the same, the log only grows, and the main file changes only by checkpoints of it. */
  epoch: string;
  pageSize: number;
  pagesInMain: number;
  wal?: WalHeader;
  /** Absent unless it describes this log. */
  index?: WalIndex;
  /** A writer that uses a rollback journal and no log is changing the main file. */
  isInMidWrite: boolean;
}

/** Calls must not overlap. */
export class Pages {
  /** Changes whenever `get` may give other bytes than before. */
  version = 0;
  /** Changes whenever pages that `get` gave prove not to have been of one state. */
  discards = 0;
  readonly #source: Pick<Source, 'read' | 'stat'>;
  readonly #path: string;
  #heads: Heads | undefined;
  #commit: WalCommit = { frames: 0, pageCount: 0, checksum: [0, 0] };
  /** For each page in the log, its latest frame. */
  readonly #frameOf = new Map<number, number>();
  /** The least recently used first. */
  readonly #cache = new Map<number, Buffer>();
  #isVerified = true;

  constructor(source: Pick<Source, 'read' | 'stat'>, path: string) {
    this.#source = source;
    this.#path = path;
  }

  get isOpen(): boolean {
    return this.#heads !== undefined;
  }

  get pageSize(): number {
    return this.#heads?.pageSize ?? 0;
  }

  get pageCount(): number {
    return this.#commit.pageCount;
  }

  /** Pages count from 1. `undefined` for one that must be fetched first. */
  get(page: number): Buffer | undefined {
    const data = this.#cache.get(page);
    if (data && this.#cache.delete(page)) this.#cache.set(page, data);
    return data;
  }

  /** Moves on to the latest commit. In the middle of a write with a rollback journal there is none, and it closes. */
  async refresh(): Promise<void> {
    await this.verify();
    const heads = await this.#readHeads();
    if (heads.isInMidWrite || heads.epoch !== this.#heads?.epoch) {
      this.#forget();
      if (heads.isInMidWrite) return;
      this.#commit = { frames: 0, pageCount: heads.pagesInMain, checksum: heads.wal?.checksum ?? [0, 0] };
    }
    const { wal, index } = heads;
    const isFar = index && index.frames - this.#commit.frames > MAX_FRAMES_READ_WHOLE;
    if (isFar) await this.#advanceByIndex(index);
    // The index is written after the log and its change is not announced, so the log has the last word.
    const expected = Math.max(0, (index?.frames ?? 0) - this.#commit.frames);
    const frames = wal ? await this.#committedAfter(wal, Math.min(expected, MAX_FRAMES_READ_WHOLE)) : [];
    for (const { page, data, checksum, pageCount } of frames) {
      this.#commit = { frames: this.#commit.frames + 1, pageCount, checksum };
      this.#frameOf.set(page, this.#commit.frames);
      this.#cache.set(page, data);
    }
    if (frames.length > 0) this.version++;
    this.#heads = heads;
  }

  /** Reads these pages, in one call. */
  async fetch(wanted: Iterable<number>): Promise<void> {
    const [{ pageSize }, wal] = [this, this.#heads?.wal];
    if (!this.isOpen) return;
    const pages = [...wanted].flatMap((page) => this.#withReadAhead(page));
    const missing = new Set(pages.filter((page) => !this.#cache.has(page)).sort((a, b) => a - b));
    const runs: (ByteRange & { first: number })[] = [];
    for (const first of missing) {
      const [frame, last] = [this.#frameOf.get(first), runs.at(-1)];
      const path = frame && wal ? `${this.#path}-wal` : this.#path;
      const offset = frame && wal ? frameOffset(wal, frame) + FRAME_HEADER_BYTES : (first - 1) * pageSize;
      const isNear = last?.path === path && !frame && offset - last.offset - last.length <= MAX_GAP_PAGES * pageSize;
      if (isNear) last.length = offset + pageSize - last.offset;
      else runs.push({ first, path, offset, length: pageSize });
    }
    const answers = await this.#read(runs);
    this.#isVerified &&= runs.length === 0;
    // A page beyond the file's end is given as empty. Either the check will fail, or the engine will report the damage.
    for (const [at, { first, length }] of runs.entries())
      for (let page = first, start = 0; start < length; page++, start += pageSize)
        if (page === first || !this.#frameOf.has(page))
          this.#cache.set(page, (answers[at] ?? EMPTY).subarray(start, start + pageSize));
  }

  /** Checks the pages that were fetched since the last check. If they may be of another state, it discards all and closes. */
  async verify(): Promise<void> {
    if (this.#isVerified) return;
    const isSameEpoch = ({ epoch, isInMidWrite }: Heads): boolean => epoch === this.#heads?.epoch && !isInMidWrite;
    const heads = await this.#readHeads();
    let holds = isSameEpoch(heads);
    // Only a checkpoint of frames later than ours can write a page that we take from the main file.
    if (holds && heads.index) holds = heads.index.checkpointed <= this.#commit.frames;
    else if (holds && heads.wal)
      holds = (await this.#committedAfter(heads.wal, 0)).length === 0 && isSameEpoch(await this.#readHeads());
    this.#isVerified = true;
    if (holds) return;
    this.discards++;
    this.#forget();
  }

  /** Drops the pages that were used longest ago. */
  trim(maxBytes: number): void {
    for (const page of this.#cache.keys()) {
      if (this.#cache.size * this.pageSize <= maxBytes) return;
      this.#cache.delete(page);
    }
  }

  #forget(): void {
    this.#heads = undefined;
    this.#frameOf.clear();
    this.#cache.clear();
    this.version++;
  }

  async #readHeads(): Promise<Heads> {
    const head = (suffix: string, length: number): ByteRange => ({ path: this.#path + suffix, offset: 0, length });
    const [[file], [shm = EMPTY, log = EMPTY, journal = EMPTY, main = EMPTY]] = await Promise.all([
      this.#source.stat([this.#path]),
      this.#read([
        head('-shm', INDEX_HEADER_BYTES),
        head('-wal', WAL_HEADER_BYTES),
        head('-journal', 1),
        head('', DATABASE_HEADER_BYTES),
      ]),
    ]);
    if (!file) throw new Unreadable('no such file');
    const [wal, index] = [parseWalHeader(log), parseWalIndex(shm)];
    const pageSize = wal?.pageSize ?? pageSizeIn(main);
    return {
      epoch: wal ? `${file.inode} ${wal.salts}` : epochWithoutLog(file, main, index),
      pageSize,
      pagesInMain: Math.ceil(file.size / pageSize),
      wal,
      index: index?.salts === wal?.salts ? index : undefined,
      isInMidWrite: !wal && Boolean(journal[0]),
    };
  }

  async #advanceByIndex(index: WalIndex): Promise<void> {
    const { frames } = this.#commit;
    const ranges = indexRanges(frames, index.frames).map((range) => ({ ...range, path: `${this.#path}-shm` }));
    const entries = Buffer.concat(await this.#read(ranges));
    const pages = Array.from({ length: entries.length >> 2 }, (_, at) => entries.readUInt32LE(4 * at));
    // The first process to open a database empties the index and builds it again.
    if (pages.length !== index.frames - frames || pages.includes(0)) return;
    for (const [at, page] of pages.entries()) {
      this.#frameOf.set(page, frames + at + 1);
      this.#cache.delete(page);
    }
    this.#commit = index;
    this.#isVerified = false;
    this.version++;
  }

  /** The frames after ours, up to the log's last commit. Their checksums prove them, so they need no other check. */
  async #committedAfter(wal: WalHeader, expected: number): Promise<WalFrame[]> {
    const frames: WalFrame[] = [];
    const frameBytes = FRAME_HEADER_BYTES + wal.pageSize;
    for (let count = expected + 1; ; count = Math.min(8 * count, Math.floor(MAX_SCAN_BYTES / frameBytes))) {
      const offset = frameOffset(wal, this.#commit.frames + frames.length + 1);
      const [bytes = EMPTY] = await this.#read([{ path: `${this.#path}-wal`, offset, length: count * frameBytes }]);
      const more = parseFrames(bytes, wal, frames.at(-1)?.checksum ?? this.#commit.checksum);
      frames.push(...more);
      if (more.length < count) return frames.slice(0, frames.findLastIndex(({ pageCount }) => pageCount > 0) + 1);
    }
  }

  /** A long value lies in a chain of pages, each of which opens with the number of the next. Most chains run straight on. */
  #withReadAhead(page: number): number[] {
    const leadsOn = (at: number, data = this.#cache.get(at)): boolean =>
      !!data?.length && data.readUInt32BE() === at + 1;
    let chain = 0;
    while (16 * chain < MAX_READ_AHEAD_PAGES && leadsOn(page - chain - 1)) chain++;
    const count = Math.min(16 * chain, this.pageCount - page + 1);
    return Array.from({ length: Math.max(1, count) }, (_, at) => page + at);
  }

  /** The log, its index and the journal come and go, so a missing one reads as empty. */
  async #read(ranges: readonly ByteRange[]): Promise<Buffer[]> {
    const answers = ranges.length > 0 ? await this.#source.read(ranges) : [];
    return answers.map((answer, at) => {
      if (!(answer instanceof Error)) return answer;
      const isMissing = (answer as NodeJS.ErrnoException).code === 'ENOENT';
      if (isMissing || ranges[at]?.path.endsWith('-shm')) return EMPTY;
      throw new Unreadable(answer.message);
    });
  }
}

const EMPTY: Buffer = Buffer.alloc(0);

/** With no log, any write changes the file's time, or else its change counter, or else the salts in the index. */
function epochWithoutLog({ inode, size, modifiedAt }: FileInfo, header: Buffer, index: WalIndex | undefined): string {
  return `${inode} ${size} ${modifiedAt} ${header.toString('hex', 24, 28)} ${index?.salts}`;
}

/** An empty file is a database with no tables yet. */
function pageSizeIn(header: Buffer): number {
  if (header.length === 0) return 4096;
  const isDatabase = header.length === DATABASE_HEADER_BYTES && header.toString('latin1', 0, MAGIC.length) === MAGIC;
  const size = isDatabase ? header.readUInt16BE(16) : 0;
  if (size !== 1 && !isPageSize(size)) throw new Unreadable('it is not an SQLite database');
  return size === 1 ? 65_536 : size;
}
