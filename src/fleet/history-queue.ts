import { setImmediate } from 'node:timers/promises';

/** One remote shell answers in order, so more would hold up a live append. */
const READS_IN_FLIGHT = 2;

interface Job {
  owner: object;
  work: (pause: () => Promise<void>) => Promise<void>;
}

/** Ends the reading of a session that is no longer followed. */
class Dropped extends Error {}

/** One host's histories, read in the background a chunk at a time. The one in focus goes first. */
export class Backlog {
  readonly #onError: (error: unknown) => void;
  readonly #waiting: Job[] = [];
  readonly #running = new Map<Job, Promise<void>>();
  readonly #dropped = new WeakSet<object>();
  #focus: object | undefined;
  #isHeld = true;
  #change = Promise.withResolvers<void>();

  constructor(onError: (error: unknown) => void) {
    this.#onError = onError;
  }

  add(owner: object, work: Job['work']): void {
    this.#waiting.push({ owner, work });
    this.#startMore();
  }

  /** While it is held, no new history is begun, so that heads and tails come first. */
  hold(isHeld: boolean): void {
    this.#isHeld = isHeld;
    this.#startMore();
  }

  focus(owner: object | undefined): void {
    this.#focus = owner;
    this.#changed();
  }

  drop(owner: object): void {
    this.#dropped.add(owner);
    this.#changed();
  }

  async drained(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running.values());
  }

  #startMore(): void {
    while (!this.#isHeld) {
      const focused = this.#waiting.findIndex(({ owner }) => owner === this.#focus);
      if (focused < 0 && this.#running.size >= READS_IN_FLIGHT) return;
      const [job] = this.#waiting.splice(Math.max(0, focused), 1);
      if (!job) return;
      this.#running.set(job, this.#run(job));
    }
  }

  async #run(job: Job): Promise<void> {
    try {
      await this.#pause(job);
      await job.work(() => this.#pause(job));
    } catch (error) {
      if (!(error instanceof Dropped)) this.#onError(error);
    }
    this.#running.delete(job);
    this.#changed();
  }

  async #pause({ owner }: Job): Promise<void> {
    await setImmediate();
    const isFocusBeingRead = (): boolean => [...this.#running.keys()].some((job) => job.owner === this.#focus);
    while (owner !== this.#focus && !this.#dropped.has(owner) && isFocusBeingRead()) await this.#change.promise;
    if (this.#dropped.has(owner)) throw new Dropped();
  }

  #changed(): void {
    this.#change.resolve();
    this.#change = Promise.withResolvers();
    this.#startMore();
  }
}
