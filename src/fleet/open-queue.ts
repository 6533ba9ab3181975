import { setImmediate } from 'node:timers/promises';
import type { Follower } from './follower.ts';

/** Sessions are opened newest first, about a screenful in each scan, so that rows show early and appends are not held up. */
const OPENED_PER_SCAN = 50;
const OPENED_IN_FIRST_SCAN = 8;
/** A reader may hold its whole file as one line, so without this, memory would add up over the files read at once. */
const MAX_BYTES_READ_TOGETHER = 16 * 2 ** 20;

/** One host's sessions that are followed and have yet to be read. */
export class OpenQueue {
  readonly #isRemote: boolean;
  readonly #isWatching: boolean;
  #waiting: Follower[] = [];
  #isFirst = true;

  constructor({ isRemote, isWatching }: { isRemote: boolean; isWatching: boolean }) {
    this.#isRemote = isRemote;
    this.#isWatching = isWatching;
  }

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  add(followers: readonly Follower[]): void {
    if (followers.length > 0) this.#waiting = [...new Set([...this.#waiting, ...followers])].sort(newestFirst);
  }

  /** Reads the next few, and resolves to them. Local reads block, so keys get a turn after each. */
  async openSome(): Promise<Follower[]> {
    const isFirst = this.#isFirst;
    this.#isFirst = false;
    // Remote files share their round trips, so many cost little more than one. A database's rows cost by the page.
    const areCheapTogether = this.#isRemote && this.#waiting[0]?.transcript.revision === undefined;
    const some = this.#waiting.splice(0, isFirst && !areCheapTogether ? OPENED_IN_FIRST_SCAN : OPENED_PER_SCAN);
    if (this.#isRemote) await this.#openTogether(some);
    else
      for (const follower of some) {
        await follower.catchUp();
        if (this.#isWatching && !isFirst) await setImmediate();
      }
    return some;
  }

  /** A remote host's reads go out together, to share round trips. */
  async #openTogether(followers: readonly Follower[]): Promise<void> {
    const reads: Promise<void>[] = [];
    let bytes = 0;
    for (const follower of followers) {
      // While watching, only the ends of a long file are read at first.
      const size = this.#isWatching && follower.hasEnds ? 0 : follower.transcript.file.size;
      if ((bytes += size) > MAX_BYTES_READ_TOGETHER) {
        await Promise.all(reads.splice(0));
        bytes = size;
      }
      reads.push(follower.catchUp());
    }
    await Promise.all(reads);
  }
}

function newestFirst(a: Follower, b: Follower): number {
  return b.transcript.file.modifiedAt - a.transcript.file.modifiedAt;
}
