import { setImmediate } from 'node:timers/promises';

/** A remote shell answers in order, so more reads than this would hold up a live append. */
const MAX_RUNNING_READS = 2;

/** Reads one history, awaiting `turn` between chunks. */
type HistoryRead = (turn: () => Promise<void>) => Promise<void>;

interface HistoryListener {
  /** Called when the one in focus has been read, or the last that was waiting. The others can wait for a poll. */
  onRead: () => void;
  onError: (error: unknown) => void;
}

/** One host's long transcripts, read whole in the background. The others wait while the one in focus is read. */
export class HistoryQueue {
  readonly #listener: HistoryListener;
  readonly #waiting = new Map<object, HistoryRead>();
  readonly #running = new Map<object, Promise<void>>();
  #focus: object | undefined;
  #isPaused = true;
  #lastTurn = Promise.resolve();
  #change = Promise.withResolvers<void>();

  constructor(listener: HistoryListener) {
    this.#listener = listener;
  }

  /** Does nothing if `owner` already has a read waiting or running. */
  add(owner: object, read: HistoryRead): void {
    if (!this.#running.has(owner)) this.#waiting.set(owner, read);
    this.#startMore();
  }

  /** While it is paused no new read begins, so that every session gets its preview first. */
  setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    this.#startMore();
  }

  focus(owner: object | undefined): void {
    this.#focus = owner;
    this.#changed();
  }

  async drained(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running.values());
  }

  #startMore(): void {
    if (this.#isPaused) return;
    if (this.#focus) this.#start(this.#focus);
    for (const owner of this.#waiting.keys()) {
      if (this.#running.size >= MAX_RUNNING_READS) return;
      this.#start(owner);
    }
  }

  #start(owner: object): void {
    const read = this.#waiting.get(owner);
    if (!read) return;
    this.#waiting.delete(owner);
    const running = read(() => this.#turnOf(owner))
      .catch(this.#listener.onError)
      .finally(() => {
        this.#running.delete(owner);
        if (owner === this.#focus || this.#waiting.size === 0) this.#listener.onRead();
        this.#changed();
      });
    this.#running.set(owner, running);
  }

  async #turnOf(owner: object): Promise<void> {
    // One chunk for each turn of the event loop, however many reads there are, so that a key waits for only one.
    await (this.#lastTurn = this.#lastTurn.then(() => setImmediate()));
    while (this.#focus && this.#focus !== owner && this.#running.has(this.#focus)) await this.#change.promise;
  }

  #changed(): void {
    this.#change.resolve();
    this.#change = Promise.withResolvers();
    this.#startMore();
  }
}
