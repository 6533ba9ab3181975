import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Reading } from './reading.ts';

const MOST_BYTES = 512 * 2 ** 20;
const PRUNE_EVERY = 24 * 3_600_000;
const CHECKSUM_BYTES = 4;

/** A hash of the sources, put in by the bundler: another build may fold the same bytes differently. */
declare const BUILD_ID: string | undefined;
const build = typeof BUILD_ID === 'string' ? BUILD_ID : 'source';

/** Readings kept between runs, one file each. Whatever goes wrong here costs only time. */
export class Checkpoints {
  readonly #folder: string;
  readonly #host: string;
  #hasFolder = false;

  constructor(folder: string, host: string) {
    this.#folder = join(folder, 'checkpoints');
    this.#host = host;
  }

  load(path: string): Reading | undefined {
    return attempt(() => {
      const file = this.#fileFor(path);
      // Asking costs far less than the error would.
      if (!existsSync(file)) return undefined;
      const bytes = readFileSync(file);
      const body = bytes.subarray(CHECKSUM_BYTES);
      if (bytes.readUInt32BE() !== this.#checksum(path, body)) return undefined;
      const reading = JSON.parse(body.toString()) as Reading;
      return reading.file.path === path ? reading : undefined;
    });
  }

  save(reading: Reading): void {
    // The missing past may turn up.
    if (reading.lacksBase) return;
    const { path } = reading.file;
    const draft = `${this.#fileFor(path)}.${process.pid}`;
    const saved = attempt(() => {
      const bytes = Buffer.from(' '.repeat(CHECKSUM_BYTES) + JSON.stringify(reading));
      bytes.writeUInt32BE(this.#checksum(path, bytes.subarray(CHECKSUM_BYTES)));
      if (!this.#hasFolder) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(draft, bytes, { mode: 0o600 });
      renameSync(draft, this.#fileFor(path));
      return true;
    });
    this.#hasFolder = saved ?? false;
    if (!saved) attempt(() => rmSync(draft));
  }

  /** Once a day, deletes the oldest checkpoints that do not fit. */
  prune(now: number, mostBytes = MOST_BYTES): void {
    attempt(() => {
      const stamp = join(this.#folder, 'pruned');
      if (Math.abs(now - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < PRUNE_EVERY) return;
      const files = readdirSync(this.#folder).map((name) => join(this.#folder, name));
      const stats = files
        .map((path) => ({ path, stats: statSync(path) }))
        .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
      let total = 0;
      for (const {
        path,
        stats: { size },
      } of stats)
        if ((total += size) > mostBytes) rmSync(path);
      writeFileSync(stamp, '', { mode: 0o600 });
    });
  }

  #fileFor(path: string): string {
    const name = path.slice(-48).replace(/[^\w-]/g, '_');
    return join(this.#folder, `${crc32(`${this.#host}\n${path}`).toString(16)}-${name}`);
  }

  /** Fails for a damaged file, another host's and another build's alike. */
  #checksum(path: string, body: Buffer): number {
    return crc32(body, crc32(`${build}\n${this.#host}\n${path}`));
  }
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
