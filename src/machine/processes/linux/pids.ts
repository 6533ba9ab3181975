import type { Source } from '../../source/source.ts';
import { readTexts } from './files.ts';

/** Some sandboxes make up their `loadavg`, so it spares at most this many listings in a row. */
const MAX_SPARED = 7;

/** The pids in `/proc`. Listing hundreds costs more than all the rest of a quiet look, so it is spared where it can be. */
export class Pids {
  /** Set where a read starts no process, as it does over SSH. Only there can the counts stand still. */
  readsAreFree = false;
  readonly #source: Source;
  #pids: readonly string[] = [];
  #counts: string | undefined;
  #spared = 0;

  constructor(source: Source) {
    this.#source = source;
  }

  /** The same array as last time, if nothing has started or ended. */
  async list(): Promise<readonly string[]> {
    const [load] = this.readsAreFree ? await readTexts(this.#source, ['/proc/loadavg']) : [];
    // `0.22 0.61 0.72 4/144 9621` ends in the number of threads and the latest pid.
    const counts = load?.match(/\/([1-9]\d* \d+)/)?.[1];
    if (counts !== undefined && counts === this.#counts && this.#spared++ < MAX_SPARED) return this.#pids;

    const [names = []] = await this.#source.list(['/proc']);
    this.#counts = counts;
    this.#spared = 0;
    return (this.#pids = names.filter((name) => /^\d/.test(name)));
  }
}
