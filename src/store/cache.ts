import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { logError } from '../machine/log.ts';
import { canTouch, readOwnFile } from '../machine/own-files.ts';

const MAX_CACHE_BYTES = 512 * 2 ** 20;
const PRUNE_EVERY_MS = 24 * 3_600_000;
const CHECKSUM_BYTES = 4;

/** A hash of the code, put in by the bundler: another build may fold the same bytes differently. */
declare const BUILD_ID: string | undefined;
const build = typeof BUILD_ID === 'string' ? BUILD_ID : 'source';

/** Text kept between runs, one private file a key. Whatever goes wrong here costs only time. */
export class Cache {
  readonly #folder: string;
  #hasFolder = false;

  constructor(folder: string) {
    this.#folder = join(folder, 'checkpoints');
  }

  read(key: string): Buffer | undefined {
    const path = this.#pathOf(key);
    // Asking costs far less than the error would.
    if (!canTouch(path) || !existsSync(path)) return undefined;
    return attempt(() => {
      const bytes = readOwnFile(path);
      return bytes.readUInt32BE() === checksum(bytes, key) ? bytes.subarray(CHECKSUM_BYTES) : undefined;
    });
  }

  /** No need to write atomically: a file that is torn, or mixed with another run's, fails its checksum. */
  write(key: string, text: string): void {
    if (!canTouch(this.#folder)) return;
    const bytes = Buffer.from(' '.repeat(CHECKSUM_BYTES) + text);
    bytes.writeUInt32BE(checksum(bytes, key));
    this.#hasFolder =
      attempt(() => {
        if (!this.#hasFolder) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
        replaceFile(this.#pathOf(key), bytes);
        return true;
      }) ?? false;
  }

  /** The same cache, with `prefix` before every key. */
  within(prefix: string): Pick<Cache, 'read' | 'write'> {
    return {
      read: (key) => this.read(`${prefix}\n${key}`),
      write: (key, text) => this.write(`${prefix}\n${key}`, text),
    };
  }

  /** Once a day, deletes the oldest files that do not fit. */
  prune(now: number, mostBytes = MAX_CACHE_BYTES): void {
    if (!canTouch(this.#folder)) return;
    attempt(() => {
      const stamp = join(this.#folder, 'pruned');
      if (Math.abs(now - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < PRUNE_EVERY_MS) return;
      const paths = readdirSync(this.#folder).map((name) => join(this.#folder, name));
      const files = paths.map((path) => ({ path, stats: statSync(path) }));
      let total = 0;
      for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
        total += stats.size;
        if (total > mostBytes) rmSync(path);
      }
      replaceFile(stamp, '');
    });
  }

  #pathOf(key: string): string {
    return `${this.#folder}/${crc32(key).toString(16)}-${key.slice(-48).replace(/[^\w-]/g, '_')}`;
  }
}

/** Bytes saved under another key, or by another build, are as good as damaged. */
function checksum(bytes: Buffer, key: string): number {
  return crc32(bytes.subarray(CHECKSUM_BYTES), crc32(`${build}\n${key}`));
}

/** Writing into what is there could block, on a FIFO, or follow a link. What a full disk cuts short is not left behind. */
function replaceFile(path: string, content: Buffer | string): void {
  rmSync(path, { force: true });
  try {
    writeFileSync(path, content, { mode: 0o600, flag: 'wx' });
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  }
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    logError('the cache failed', error);
    return undefined;
  }
}
