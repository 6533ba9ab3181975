import { setImmediate } from 'node:timers/promises';
import type { Pause } from './reading.ts';

/** One remote shell answers in order, so more would hold up a live append. */
const READS_IN_FLIGHT = 2;

interface Job {
  owner: object;
  work: (pause: Pause) => Promise<void>;
}

class Dropped extends Error {}

/** One host's histories, read in the background a chunk at a time. The one in focus goes first. */
export class Backlog {
  readonly #onError: (error: unknown) => void;
  readonly #waiting: Job[] = [];
  readonly #running = new Map<Job, Promise<void>>();
  readonly #dropped = new WeakSet<object>();
  #focus: object | undefined;
  #isHeld = true;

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
    this.#startMore();
  }

  drop(owner: object): void {
    this.#dropped.add(owner);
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
    this.#startMore();
  }

  async #pause(job: Job): Promise<void> {
    await setImmediate();
    const [, focused] = [...this.#running].find(([other]) => other.owner === this.#focus && other !== job) ?? [];
    if (job.owner !== this.#focus) await focused;
    if (this.#dropped.has(job.owner)) throw new Dropped();
  }
}
