/** Runs `work` at once if it can, and otherwise once more when the last run has ended and `gap` ms have passed. */
export class Throttle {
  readonly #work: () => Promise<void> | void;
  readonly #gap: number;
  #isBusy = false;
  #isDue = false;
  #isStopped = false;
  #timer: NodeJS.Timeout | undefined;

  /** `work` must not reject. */
  constructor(gap: number, work: () => Promise<void> | void) {
    this.#gap = gap;
    this.#work = work;
  }

  ask(): void {
    this.#isDue = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    // What else happens in this turn of the event loop joins the same run.
    setImmediate(() => void this.#run());
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  async #run(): Promise<void> {
    this.#isBusy = this.#isDue && !this.#isStopped;
    if (!this.#isBusy) return;
    this.#isDue = false;
    await this.#work();
    if (!this.#isStopped) this.#timer = setTimeout(() => void this.#run(), this.#gap);
  }
}
