import { setTimeout as sleep } from 'node:timers/promises';
import type { Process, ProcessDetails } from '../processes/system.ts';
import type { Source } from '../source/source.ts';

/** While nothing else about an agent changes, its pane is read again after this long, doubling up to the second. */
const REREAD_MS = { first: 1500, longest: 8000 };
/** A terminal that takes longer, as one does that waits for the user's permission, holds up no row. */
const PATIENCE_MS = 1500;

/** What an agent's own pane shows, in a terminal other than tmux. */
export interface PaneView {
  title: string;
  text: () => Promise<string | undefined>;
}

interface PaneReading {
  sign: string;
  view: Promise<PaneView | undefined>;
  goodForMs: number;
  /** Absent while it is still being read. */
  readAt?: number;
}

/** Reads panes outside tmux, sparingly: one call of kitty's costs a fifth of a second. */
export class AppPaneReader {
  readonly #source: Source;
  readonly #readings = new WeakMap<Process, PaneReading>();
  #hasLateAnswers = false;

  constructor(source: Source) {
    this.#source = source;
  }

  /** `sign` is whatever else is known of the agent. When it differs, the last reading is not used again. */
  view(
    agent: Process,
    details: ProcessDetails,
    processes: readonly Process[],
    sign: string,
  ): Promise<PaneView | undefined> {
    const last = this.#readings.get(agent);
    if (last && (last.readAt === undefined || (last.sign === sign && performance.now() - last.readAt < last.goodForMs)))
      return last.sign === sign ? last.view : Promise.resolve(undefined);

    const read = this.#read(agent, details, processes);
    const goodForMs = last?.sign === sign ? Math.min(REREAD_MS.longest, last.goodForMs * 2) : REREAD_MS.first;
    const reading: PaneReading = {
      sign,
      goodForMs,
      view: Promise.race([read, sleep(PATIENCE_MS, undefined, { ref: false })]),
    };
    const startedAt = performance.now();
    this.#readings.set(agent, reading);
    void read.then(() => {
      [reading.view, reading.readAt] = [read, performance.now()];
      this.#hasLateAnswers ||= performance.now() - startedAt >= PATIENCE_MS;
    });
    return reading.view;
  }

  /** Whether a pane has been read, since this was last asked, after its reader had given up. */
  takeNews(): boolean {
    const hasNews = this.#hasLateAnswers;
    this.#hasLateAnswers = false;
    return hasNews;
  }

  async #read(agent: Process, details: ProcessDetails, processes: readonly Process[]): Promise<PaneView | undefined> {
    const { locateInApp, outputOf } = await import('./apps/index.ts');
    const { pane } = await locateInApp(agent, details, processes, this.#source);
    // With an editor in between, the title is the editor's.
    if (pane?.title === undefined || pane.tty !== agent.tty) return undefined;
    const { title, textCommand } = pane;
    let text: Promise<string | undefined> | undefined;
    return { title, text: async () => textCommand && (text ??= outputOf(this.#source, textCommand)) };
  }
}
