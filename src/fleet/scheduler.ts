import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { msUntilNextPoll } from '../machine/source/poll-timer.ts';
import type { Source, Watch } from '../machine/source/source.ts';
import type { Follower } from './follower.ts';
import { NoisySessions } from './noisy-sessions.ts';
import type { HostScanner } from './scanner.ts';

/** Changes that come faster than this are read together, which bounds the cost of any flood. */
const MIN_SCAN_GAP_MS = 20;
/** An agent retitles its pane a moment after it writes, so panes are read for this many polls after a change. */
const POLLS_AFTER_CHANGE = 2;
/** Reading every process costs milliseconds. While nothing is written we only compare the pids, and read all this seldom. */
const QUIET_POLLS_PER_FULL_READ = 5;
const POLLS_PER_SEARCH_FOR_HOMES = 5;
const CLOCK_JUMP_MS = 5000;
const CHECK_ALL_EVERY_MS = 60_000;

export interface ScheduleOptions {
  source: Source;
  scanner: HostScanner;
  pollIntervalMs: number;
  now: () => number;
  /** Called after each scan. A session that `mayWait` keeps its row, unless its state has changed. */
  onScanned: (mayWait: (follower: Follower) => boolean) => void;
  onError: (error: unknown) => void;
}

/**
 * The one place that paces reading, for as long as one connection lasts. A changed file is read at once. What no
 * notification announces (processes, panes, the clock) is polled.
 */
export class ScanScheduler {
  readonly #options: ScheduleOptions;
  readonly #noisy = new NoisySessions();
  #watch: Watch | undefined;
  #pollTimer: NodeJS.Timeout | undefined;
  #recheckTimer: NodeJS.Timeout | undefined;
  #isStopped = false;
  /** The scan that was asked for last, and whether it has yet to start: until then, further requests join it. */
  #lastScan: Promise<void> = Promise.resolve();
  #isScanPending = false;
  /** Whether a poll asked for it. The processes and panes are then observed, however routine the records are. */
  #isPollPending = false;
  #scannedAt = -Infinity;
  /** Whether the next scan also builds the rows of noisy sessions. */
  #showsNoisy = false;
  #polls = 0;
  #pollsSinceChange = 0;
  #pollScheduledAt = 0;
  /** At the last poll and at each build since: a clock that is set and then put back may have decided a state meanwhile. */
  #clockBases: number[] = [];
  #checkedAllAt = performance.now();

  constructor(options: ScheduleOptions) {
    this.#options = options;
  }

  get pollingBecause(): string | undefined {
    return this.#watch?.pollingBecause;
  }

  /** Resolves once every session has been shown, if only by its ends. */
  async start(): Promise<void> {
    const { scanner } = this.#options;
    // Over a link, the round trips for the processes then pass together with those for the files.
    void this.#guard(scanner.inspector.processes());
    await scanner.findDesktopHomes();
    await scanner.files.walk();
    await this.settled();
    if (this.#isStopped) return;
    this.#watchRoots();
    this.#schedulePoll();
  }

  scanSoon(): Promise<void> {
    if (!this.#isScanPending) this.#lastScan = this.#lastScan.then(() => this.#guard(this.#scan()));
    this.#isScanPending = true;
    return this.#lastScan;
  }

  /** Resolves once all that is known to have changed is shown. */
  async settled(): Promise<void> {
    do {
      this.#showsNoisy = true;
      await this.scanSoon();
    } while (this.#options.scanner.isBehind && !this.#isStopped);
  }

  /** Looks at everything anew, trusting no notification. */
  async refresh(): Promise<void> {
    const { scanner } = this.#options;
    await this.#guard(Promise.all([scanner.files.walk(), scanner.inspector.refresh('all')]));
    scanner.checkAll();
    await this.scanSoon();
  }

  stop(): void {
    this.#isStopped = true;
    this.#watch?.stop();
    clearTimeout(this.#pollTimer);
    clearTimeout(this.#recheckTimer);
  }

  #watchRoots(): void {
    const { source, scanner } = this.#options;
    this.#watch?.stop();
    if (this.#isStopped) return;
    const onChange: Parameters<Source['watch']>[2] = (changes) => {
      scanner.files.noteChanges(changes);
      this.#pollsSinceChange = 0;
      void this.scanSoon();
    };
    this.#watch = source.watch([...scanner.files.roots.keys()], scanner.files.list, onChange, {
      inUse: () => scanner.filesInUse(),
      mayWaitUnless: (path) => {
        const urgent = this.#noisy.noteWrite(path);
        if (urgent) this.#pollsSinceChange = 0;
        return urgent;
      },
    });
  }

  async #scan(): Promise<void> {
    const { scanner, onScanned } = this.#options;
    const gap = this.#scannedAt + MIN_SCAN_GAP_MS - performance.now();
    // Even with no gap, the notifications of one turn of the event loop are gathered first.
    await (gap > 0 ? sleep(gap) : setImmediate());
    // No state may be decided from a pane or a status file that is newer than the transcript.
    await this.#watch?.flush?.();
    const [showsNoisy, isPoll] = [this.#showsNoisy, this.#isPollPending];
    this.#isScanPending = this.#showsNoisy = this.#isPollPending = false;
    if (this.#isStopped) return;
    const { changed, isRoutine } = await scanner.read();
    for (const follower of changed) this.#noisy.noteChange(follower);
    const mayWait = (follower: Follower): boolean => !showsNoisy && this.#noisy.has(follower);
    if (isPoll || !isRoutine || !changed.every(mayWait)) {
      await scanner.observe();
      if (!this.#isStopped) onScanned(mayWait);
      this.#clockBases.push(this.#clockBase());
    }
    this.#noisy.chooseDeferrable((follower) => scanner.urgentRecordsOf(follower));
    this.#scannedAt = scanner.isBehind ? -Infinity : performance.now();
    if (scanner.isBehind) void this.scanSoon();
    this.#scheduleRecheck();
  }

  /** Some waits are known by a short silence. Left to the next poll, they would show up to a second late. */
  #scheduleRecheck(): void {
    const { scanner } = this.#options;
    clearTimeout(this.#recheckTimer);
    const waitMs = scanner.msUntilRecheck();
    if (waitMs === Infinity) return;
    const recheck = (): void => {
      for (const { observer } of scanner.homes) observer.isDue ||= Number.isFinite(observer.latest.recheckAt);
      this.#showsNoisy = true;
      void this.scanSoon();
    };
    // A record dated in the future must not overflow the timer.
    this.#recheckTimer = setTimeout(recheck, Math.min(Math.max(waitMs, MIN_SCAN_GAP_MS), CHECK_ALL_EVERY_MS));
  }

  #schedulePoll(): void {
    if (this.#isStopped) return;
    const poll = (): void => void this.#guard(this.#poll()).then(() => this.#schedulePoll());
    this.#pollScheduledAt = performance.now();
    this.#pollTimer = setTimeout(poll, msUntilNextPoll(this.#options.pollIntervalMs));
  }

  async #poll(): Promise<void> {
    const { scanner, source } = this.#options;
    if (this.#hasClockJumped()) return this.refresh();
    const isActive =
      this.#pollsSinceChange < POLLS_AFTER_CHANGE || scanner.homes.some(({ observer }) => observer.latest.unsettled);
    const isFullRead = ++this.#pollsSinceChange % QUIET_POLLS_PER_FULL_READ === 0;
    this.#noisy.notePoll();
    const [processesChanged] = await Promise.all([
      scanner.inspector.refresh(isActive ? 'all' : isFullRead ? 'processes' : 'pids'),
      // This costs nothing, and fails if the link has dropped, even where there is nothing else to ask.
      source.stat([]),
    ]);
    if (++this.#polls % POLLS_PER_SEARCH_FOR_HOMES === 0 && (await scanner.findDesktopHomes())) {
      await this.refresh();
      this.#watchRoots();
    }
    if (isFullRead || isActive || processesChanged) await scanner.pollSideFiles();
    if (performance.now() - this.#checkedAllAt > CHECK_ALL_EVERY_MS) {
      this.#checkedAllAt = performance.now();
      scanner.checkAll();
    }
    const hasNews = scanner.homes.filter((home) => home.retry() || home.observer.isDue).length > 0;
    if (!scanner.checkClock() && !hasNews && !isActive && !processesChanged) return;
    // A home with no session can only gain one by a new file or a new process.
    for (const { observer, followers } of scanner.homes)
      observer.isDue ||=
        processesChanged || followers.size + observer.latest.sessions.size > 0 || !!observer.latest.unsettled;
    const listed = scanner.homes.reduce((sum, { followers }) => sum + followers.size, 0);
    this.#showsNoisy ||= this.#polls % this.#noisy.pollsPerBuild(listed) === 0;
    this.#isPollPending = true;
    void this.scanSoon();
  }

  /** Waking from sleep looks the same, and anything may have happened meanwhile. */
  #hasClockJumped(): boolean {
    const [bases, current] = [this.#clockBases, this.#clockBase()];
    this.#clockBases = [current];
    // On macOS both clocks run on during sleep, which then shows only as a poll that comes very late.
    const lateBy = performance.now() - this.#pollScheduledAt - this.#options.pollIntervalMs;
    return lateBy > 2 * CLOCK_JUMP_MS || bases.some((base) => Math.abs(base - current) > CLOCK_JUMP_MS);
  }

  /** It stays the same until the clock is set. */
  #clockBase(): number {
    return this.#options.now() - performance.now();
  }

  async #guard(work: Promise<unknown>): Promise<void> {
    await work.catch((error: unknown) => this.#isStopped || this.#options.onError(error));
  }
}
