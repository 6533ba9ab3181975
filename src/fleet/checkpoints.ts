import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { FileInfo } from '../source/source.ts';
import { decode, encode, forRows, type Split } from './checkpoint-file.ts';
import type { Reading } from './reading.ts';

const MAX_BYTES = 512 * 2 ** 20;
const PRUNE_EVERY = 24 * 3_600_000;

/** A hash of the code, put in by the bundler: another build may fold the same bytes differently. */
declare const BUILD_ID: string | undefined;
const build = typeof BUILD_ID === 'string' ? BUILD_ID : 'source';

/** Readings kept between runs, one file each. Whatever goes wrong here costs only time. */
export class Checkpoints {
  readonly #folder: string;
  readonly #shelf: string;
  readonly #split: Split;
  #hasFolder = false;

  /** `shelf` keeps apart the checkpoints of one path: each host's, say. */
  constructor(folder: string, shelf: string, split: Split = forRows) {
    this.#split = split;
    this.#folder = join(folder, 'checkpoints');
    this.#shelf = shelf;
  }

  /** A `brief` one lacks its bulk, if the file has not changed since. */
  load(file: FileInfo, form: 'whole' | 'brief' = 'whole'): Reading | undefined {
    const { path, key } = this.#placeOf(file);
    // Asking costs far less than the error would.
    if (!existsSync(path)) return undefined;
    return attempt(() => decode(readFileSync(path), key, form === 'brief' ? file : undefined));
  }

  save(reading: Reading): void {
    // The missing past may turn up.
    if (reading.lacksBase) return;
    const { path, key } = this.#placeOf(reading.file);
    // No need to write atomically: a file that is torn, or mixed with another run's, fails its checksum.
    this.#hasFolder =
      attempt(() => {
        if (!this.#hasFolder) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
        writeFileSync(path, encode(reading, key, this.#split), { mode: 0o600 });
        return true;
      }) ?? false;
  }

  /** Once a day, deletes the oldest checkpoints that do not fit. */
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

  #placeOf(transcript: FileInfo): { path: string; key: string } {
    const name = `${this.#shelf}\n${transcript.path}`;
    const ending = transcript.path.slice(-48).replace(/[^\w-]/g, '_');
    return { path: `${this.#folder}/${crc32(name).toString(16)}-${ending}`, key: `${build}\n${name}` };
  }
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
