import { setImmediate } from 'node:timers/promises';
import { msUntilNextPoll } from '../machine/source/poll-timer.ts';
import type { FileChange, Source, Watch } from '../machine/source/source.ts';
import { Throttle } from '../machine/source/throttle.ts';
import type { Backlog } from './history-queue.ts';
import type { Follower } from './follower.ts';
import type { Scout } from './scanner.ts';

/** An agent retitles its pane a moment after it writes, so panes are read for this many ticks after a change. */
const TICKS_AFTER_CHANGE = 2;
/** Little changes unless a transcript does too, or a process starts or ends, so most quiet ticks look only for that. */
const QUIET_TICKS_A_POLL = 5;
const CLOCK_JUMP = 5000;
const RECONSIDER_EVERY = 60_000;

export interface LookoutTools {
  source: Source;
  scout: Scout;
  backlog: Backlog;
  /** The ms between looks at the processes. */
  tick: number;
  now: () => number;
  onNews: () => void;
  onError: (error: unknown) => void;
}

/** Decides when a scout looks, for as long as one connection lasts: at once after a change, and else as seldom as it can. */
export class Lookout {
  readonly #tools: LookoutTools;
  readonly #looks = new Throttle(() => this.lookNow());
  readonly #behind = new Set<Follower>();
  /** By path, the latest that has not been looked at. */
  readonly #changes = new Map<string, FileChange>();
  #watch: Watch | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isStarted = false;
  #isStopped = false;
  #ticksSinceChange = 0;
  #clockBase: number | undefined;
  #reconsideredAt = performance.now();

  constructor(tools: LookoutTools) {
    this.#tools = tools;
  }

  get pollingBecause(): string | undefined {
    return this.#watch?.pollingBecause;
  }

  /** Resolves once every session has been shown, if only by its ends. */
  async start(): Promise<void> {
    const { source, scout, backlog } = this.#tools;
    // Over SSH, the round trips for the processes hide behind those for the files.
    void this.#guard(scout.inspector.processes());
    for (const follower of await scout.rescan()) this.#behind.add(follower);
    await this.#look();
    if (this.#isStopped) return;
    this.#watch = source.watch(
      scout.index.roots,
      scout.index.all(),
      (changes) => this.#notice(changes),
      () => scout.filesInUse(),
    );
    this.#isStarted = true;
    backlog.hold(false);
    this.#scheduleTick();
  }

  lookSoon(): void {
    if (this.#isStarted) this.#looks.request();
  }

  lookNow(): Promise<void> {
    return this.#guard(this.#look());
  }

  async refresh(): Promise<void> {
    const { scout } = this.#tools;
    await this.#guard(
      Promise.all([scout.rescan(), scout.inspector.refresh('all')]).then(([followers]) => {
        for (const follower of followers) this.#behind.add(follower);
      }),
    );
    this.lookSoon();
  }

  stop(): void {
    this.#isStopped = true;
    this.#tools.backlog.hold(true);
    this.#looks.stop();
    this.#watch?.stop();
    clearTimeout(this.#timer);
  }

  #notice(changes: FileChange[]): void {
    for (const change of changes) this.#changes.set(change.path, change);
    this.#ticksSinceChange = 0;
    this.lookSoon();
  }

  async #look(): Promise<void> {
    const { scout, onNews } = this.#tools;
    const changes = [...this.#changes.values()];
    this.#changes.clear();
    const behind = [...this.#behind, ...scout.notice(changes)];
    this.#behind.clear();
    // A transcript that was archived or compressed is seen to go before it is seen to arrive.
    if (scout.hasLostTranscript) behind.push(...(await scout.rescan()));
    await Promise.all(behind.map((follower) => follower.catchUp()));
    await scout.look(async () => {
      if (!this.#isStopped) onNews();
      await setImmediate();
    });
  }

  #scheduleTick(): void {
    if (this.#isStopped) return;
    this.#timer = setTimeout(
      () => void this.#guard(this.#tick()).then(() => this.#scheduleTick()),
      msUntilNextPoll(this.#tools.tick),
    );
  }

  async #tick(): Promise<void> {
    const { scout, source } = this.#tools;
    if (this.#hasClockJumped()) return this.refresh();
    const isStirring = scout.isUnsettled || this.#ticksSinceChange < TICKS_AFTER_CHANGE;
    const isThorough = ++this.#ticksSinceChange % QUIET_TICKS_A_POLL === 0;
    const [processesChanged] = await Promise.all([
      scout.inspector.refresh(isStirring ? 'all' : isThorough ? 'processes' : 'pids'),
      // It costs nothing, and fails if the link has dropped, even where there is nothing else to ask.
      source.stat([]),
    ]);
    const pollsFiles = isThorough || isStirring || processesChanged;
    const filesChanged = pollsFiles && (await scout.sideFiles.poll());
    const isDue = performance.now() - this.#reconsideredAt > RECONSIDER_EVERY;
    if (isDue) {
      this.#reconsideredAt = performance.now();
      scout.reconsider();
      scout.sideFiles.tidy();
    }
    // A change of permissions is no change of size or time, so an unreadable file is simply tried again.
    for (const follower of scout.followers()) if (follower.unreadable) this.#behind.add(follower);
    const hasNews = isStirring || processesChanged || filesChanged || this.#behind.size > 0;
    if (hasNews || isDue || scout.dependsOnClock) this.#looks.requestNow();
  }

  /** Waking from sleep looks the same, and anything may have happened meanwhile. */
  #hasClockJumped(): boolean {
    const before = this.#clockBase;
    this.#clockBase = this.#tools.now() - performance.now();
    return before !== undefined && Math.abs(this.#clockBase - before) > CLOCK_JUMP;
  }

  async #guard(work: Promise<unknown>): Promise<void> {
    await work.catch((error: unknown) => this.#isStopped || this.#tools.onError(error));
  }
}
