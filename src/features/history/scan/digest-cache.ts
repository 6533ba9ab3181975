import type { FileInfo } from '../../../machine/source/source.ts';
import type { Cache } from '../../../store/cache.ts';
import type { Digest } from './digest.ts';

/** One host's digests from earlier scans. They share one cache file, since opening thousands is most of a second run. */
export class DigestCache {
  readonly #cache: Cache;
  readonly #key: string;
  /** By the fingerprint of its transcript, as JSON. */
  readonly #digests = new Map<string, string>();
  #hasChanged = false;

  constructor(cache: Cache, transportId = '') {
    this.#cache = cache;
    this.#key = `${transportId}\ndigests`;
    for (const line of cache.read(this.#key)?.toString().split('\n') ?? []) {
      const tab = line.indexOf('\t');
      this.#digests.set(line.slice(0, tab), line.slice(tab + 1));
    }
  }

  get(file: FileInfo): Digest | undefined {
    const json = this.#digests.get(fingerprint(file));
    return json === undefined ? undefined : (JSON.parse(json) as Digest);
  }

  set(file: FileInfo, digest: Digest | string): void {
    // An unreadable file may become readable, and a missing past turn up, with no change to the fingerprint.
    if (typeof digest === 'string' || digest.lacksBase) return;
    this.#digests.set(fingerprint(file), JSON.stringify(digest));
    this.#hasChanged = true;
  }

  /** Those of files that have gone or changed are dropped. */
  save(files: readonly FileInfo[]): void {
    if (!this.#hasChanged) return;
    const current = files.map(fingerprint).filter((print) => this.#digests.has(print));
    this.#cache.write(this.#key, current.map((print) => `${print}\t${this.#digests.get(print)}`).join('\n'));
  }
}

/** As JSON, it holds no tab or newline. */
function fingerprint({ path, inode, size, modifiedAt }: FileInfo): string {
  return JSON.stringify([path, inode, size, modifiedAt]);
}
