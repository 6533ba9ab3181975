import { POLL_INTERVAL_MS, msUntilNextPoll } from '../machine/source/poll-timer.ts';

/** The least gap after a run, in ms. It grows with the square of the requests, so that only a flood is made to wait. */
const MIN_GAP = 20;
/** The requests a second that must wait for the beat. */
const FLOOD = 80;
/** How long, in ms, it takes a request's weight to fall to a third. */
const MEMORY = 1000;

/** Runs `work` at once if it can, and otherwise once more when the last run has ended and a gap has passed. */
export class Throttle {
  readonly #work: () => Promise<void>;
  #isBusy = false;
  #isDue = false;
  #isStopped = false;
  #timer: NodeJS.Timeout | undefined;
  #requests = 0;
  #weight = 0;
  #countedAt = performance.now();

  /** `work` must not reject. */
  constructor(work: () => Promise<void>) {
    this.#work = work;
  }

  request(): void {
    this.#requests++;
    this.#isDue = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    // What else happens in this turn of the event loop joins the same run.
    setImmediate(() => void this.#run());
  }

  /** Asks, and cuts short the gap. */
  requestNow(): void {
    if (this.#timer) this.#isBusy = false;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.request();
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  async #run(): Promise<void> {
    this.#timer = undefined;
    this.#isBusy = this.#isDue && !this.#isStopped;
    if (!this.#isBusy) return;
    this.#isDue = false;
    await this.#work();
    if (!this.#isStopped) this.#timer = setTimeout(() => void this.#run(), this.#gap());
  }

  #gap(): number {
    const now = performance.now();
    const faded = this.#weight * Math.exp((this.#countedAt - now) / MEMORY);
    this.#weight = Math.min(FLOOD, faded + this.#requests);
    [this.#requests, this.#countedAt] = [0, now];
    if (this.#weight === FLOOD) return msUntilNextPoll();
    return Math.max(MIN_GAP, POLL_INTERVAL_MS * (this.#weight / FLOOD) ** 2);
  }
}
