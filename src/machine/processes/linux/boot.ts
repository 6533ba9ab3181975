import type { Source } from '../../source/source.ts';
import { readTexts } from './files.ts';

/** How far a slow link can skew the estimate, in ms. */
const SKEW = 500;
/** A larger drift means that the clock was set. */
const JUMP = 2000;

/** When the machine booted, on its own clock: the time from which each process's start is counted. */
export class BootTime {
  readonly #source: Source;
  readonly #now: () => number;
  #at: number | undefined;

  constructor(source: Source, now: () => number) {
    this.#source = source;
    this.#now = now;
  }

  /** The kernel gives only the whole second, so the clock and an `uptime` just read, in ms, supply the rest. */
  async given(uptime: number): Promise<number> {
    const estimate = Math.round(this.#now() - uptime);
    if (this.#at !== undefined && Math.abs(estimate - this.#at) < JUMP) return this.#at;

    const [text] = await readTexts(this.#source, ['/proc/stat'], 1024 * 1024);
    const second = Number(text?.match(/^btime (\d+)/m)?.[1]) * 1000;
    if (Number.isNaN(second)) return (this.#at = estimate);
    const nearest = Math.min(Math.max(estimate, second), second + 999);
    // Some containers report an uptime of their own.
    return (this.#at = Math.abs(estimate - nearest) <= SKEW ? nearest : second);
  }
}
