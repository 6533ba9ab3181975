import type { Cache } from './cache.ts';
import type { Transcript } from './store.ts';

/**
 * What earlier runs made of each transcript, for as long as it is unchanged. `Value` is plain JSON data. All of them
 * share one cache file, since opening a file for each would be most of the cost of reading them.
 */
export class TranscriptCache<Value> {
  readonly #cache: Cache;
  readonly #key: string;
  /** As JSON, by the fingerprint of the transcript. */
  readonly #values = new Map<string, string>();
  #hasChanged = false;

  constructor(cache: Cache, key: string) {
    this.#cache = cache;
    this.#key = key;
    for (const line of cache.read(this.#key)?.toString().split('\n') ?? []) {
      const tab = line.indexOf('\t');
      this.#values.set(line.slice(0, tab), line.slice(tab + 1));
    }
  }

  get(transcript: Transcript): Value | undefined {
    const json = this.#values.size > 0 ? this.#values.get(fingerprint(transcript)) : undefined;
    return json === undefined ? undefined : (JSON.parse(json) as Value);
  }

  set(transcript: Transcript, value: Value): void {
    this.#values.set(fingerprint(transcript), JSON.stringify(value));
    this.#hasChanged = true;
  }

  delete(transcript: Transcript): void {
    if (this.#values.delete(fingerprint(transcript))) this.#hasChanged = true;
  }

  /** Only the values of these transcripts, as they are now, are kept. */
  save(transcripts: readonly Transcript[]): void {
    if (!this.#hasChanged) return;
    const current = transcripts.map(fingerprint).filter((print) => this.#values.has(print));
    this.#cache.write(this.#key, current.map((print) => `${print}\t${this.#values.get(print)}`).join('\n'));
  }
}

/** It holds no tab or newline, since the names in it are JSON. */
function fingerprint({ id, revision = '', file: { path, inode, size, modifiedAt, changedAt } }: Transcript): string {
  return `${size} ${modifiedAt} ${changedAt} ${JSON.stringify(`${inode} ${id}\0${revision}\0${path}`)}`;
}
