import type { Cache } from '../../../store/cache.ts';
import type { Transcript } from '../../../store/store.ts';
import type { Digest } from './digest.ts';
import type { DigestOutcome } from './jobs.ts';

/** One job's digests of one host, from earlier scans. They share one cache file, since opening thousands is most of a second run. */
export class DigestCache {
  readonly #cache: Cache;
  readonly #key: string;
  /** By the fingerprint of its transcript, as JSON. */
  readonly #digests = new Map<string, string>();
  #hasChanged = false;

  constructor(cache: Cache, key: string) {
    this.#cache = cache;
    this.#key = key;
    for (const line of cache.read(this.#key)?.toString().split('\n') ?? []) {
      const tab = line.indexOf('\t');
      this.#digests.set(line.slice(0, tab), line.slice(tab + 1));
    }
  }

  get(transcript: Transcript): Digest | undefined {
    const json = this.#digests.size > 0 ? this.#digests.get(fingerprint(transcript)) : undefined;
    return json === undefined ? undefined : (JSON.parse(json) as Digest);
  }

  set(transcript: Transcript, digest: DigestOutcome): void {
    // An unreadable file may become readable, and a missing past turn up, with no change to the fingerprint.
    if (typeof digest !== 'object' || digest.lacksBase) return;
    this.#digests.set(fingerprint(transcript), JSON.stringify(digest));
    this.#hasChanged = true;
  }

  /** Those of transcripts that have gone or changed are dropped. */
  save(transcripts: readonly Transcript[]): void {
    if (!this.#hasChanged) return;
    const current = transcripts.map(fingerprint).filter((print) => this.#digests.has(print));
    this.#cache.write(this.#key, current.map((print) => `${print}\t${this.#digests.get(print)}`).join('\n'));
  }
}

/** It holds no tab or newline, since the names in it are JSON. */
function fingerprint({ id, revision = '', file: { path, inode, size, modifiedAt, changedAt } }: Transcript): string {
  return `${size} ${modifiedAt} ${changedAt} ${JSON.stringify(`${inode} ${id}\0${revision}\0${path}`)}`;
}
