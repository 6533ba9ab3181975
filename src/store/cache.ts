import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';

const MAX_BYTES = 512 * 2 ** 20;
const PRUNE_EVERY = 24 * 3_600_000;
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
    if (!existsSync(path)) return undefined;
    return attempt(() => {
      const bytes = readFileSync(path);
      return bytes.readUInt32BE() === checksum(bytes, key) ? bytes.subarray(CHECKSUM_BYTES) : undefined;
    });
  }

  /** No need to write atomically: a file that is torn, or mixed with another run's, fails its checksum. */
  write(key: string, text: string): void {
    const bytes = Buffer.from(' '.repeat(CHECKSUM_BYTES) + text);
    bytes.writeUInt32BE(checksum(bytes, key));
    this.#hasFolder =
      attempt(() => {
        if (!this.#hasFolder) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
        writeFileSync(this.#pathOf(key), bytes, { mode: 0o600 });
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
  prune(now: number, mostBytes = MAX_BYTES): void {
    attempt(() => {
      const stamp = join(this.#folder, 'pruned');
      if (Math.abs(now - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < PRUNE_EVERY) return;
      const paths = readdirSync(this.#folder).map((name) => join(this.#folder, name));
      const files = paths.map((path) => ({ path, stats: statSync(path) }));
      let total = 0;
      for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
        total += stats.size;
        if (total > mostBytes) rmSync(path);
      }
      writeFileSync(stamp, '', { mode: 0o600 });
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

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
