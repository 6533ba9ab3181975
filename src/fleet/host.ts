import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '../machine/log.ts';
import { POLL_INTERVAL_MS } from '../machine/source/poll-timer.ts';
import { Unreachable } from '../machine/source/source.ts';
import type { HostState, Outage, SessionState } from '../session/state.ts';
import { takeFirstLook } from './first-look.ts';
import type { Follower } from './follower.ts';
import { HistoryQueue } from './history-queue.ts';
import type { FleetOptions, HostSpec } from './options.ts';
import { HostScanner } from './scanner.ts';
import { ScanScheduler } from './scheduler.ts';

const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 30_000;

/** One host's link and rows. While it is down, the rows stay as they were last seen. */
export class Host {
  readonly spec: HostSpec;
  state: HostState;
  sessions: readonly SessionState[] = [];
  scanner: HostScanner | undefined;
  readonly historyQueue = new HistoryQueue({
    onRead: () => void this.#scheduler?.scanSoon(),
    onError: (error) => this.#fail(error),
  });
  readonly #options: FleetOptions;
  readonly #onChange: () => void;
  #phase: 'down' | 'connecting' | 'connected' | 'closed' = 'down';
  #scheduler: ScanScheduler | undefined;
  #attempt: Promise<void> = Promise.resolve();
  #retryTimer: NodeJS.Timeout | undefined;

  constructor(spec: HostSpec, options: FleetOptions, onChange: () => void) {
    this.spec = spec;
    this.#options = options;
    this.#onChange = onChange;
    this.state = { name: spec.name, transport: spec.transport?.description, link: 'connecting', homes: [] };
  }

  /** One complete look. */
  async load(): Promise<void> {
    try {
      const machine = await this.spec.source.connect();
      const scanner = (this.scanner = new HostScanner(this.spec, machine, this.#options));
      this.state = { ...this.state, userHome: machine.home };
      await scanner.findDesktopHomes();
      await scanner.files.walk();
      await scanner.readAll();
      this.#publish(scanner);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      this.sessions = this.scanner?.build().sessions ?? [];
      this.#goDown(error);
    }
  }

  watch(): void {
    clearTimeout(this.#retryTimer);
    this.#phase = 'connecting';
    this.#attempt = this.#connect().catch((error: unknown) => this.#fail(error, { endsConnecting: true }));
  }

  async shown(): Promise<void> {
    await this.#attempt;
    await this.#scheduler?.settled();
  }

  async settled(): Promise<void> {
    await this.#attempt;
    await this.historyQueue.drained();
    await this.#scheduler?.settled();
  }

  refresh(): void {
    if (this.#phase === 'down') this.watch();
    else void this.#scheduler?.refresh();
  }

  /** The filter has changed. */
  checkAll(): void {
    this.scanner?.checkAll();
    void this.#scheduler?.scanSoon();
  }

  close(): void {
    this.#disconnect('closed');
    this.scanner?.close();
    this.spec.source.close();
  }

  async #connect(): Promise<void> {
    const { source } = this.spec;
    const machine = await source.connect();
    if (this.#phase === 'closed') return;
    this.#phase = 'connected';
    this.state = { ...this.state, userHome: machine.home };
    const isFirst = !this.scanner;
    this.scanner?.reconnected(machine);
    const scanner = (this.scanner ??= new HostScanner(this.spec, machine, this.#options, this.historyQueue));
    // Before there is a scheduler, so that no key can start a scan in the middle of it.
    if (isFirst && this.#options.showsFirstLook && !this.spec.transport) await this.#showFirstLook(scanner);
    if (this.#phase !== 'connected') return;
    const scheduler = (this.#scheduler = new ScanScheduler({
      source,
      scanner,
      pollIntervalMs: this.#options.refreshEvery ?? POLL_INTERVAL_MS,
      now: this.#options.now,
      onScanned: (mayWait) => this.#publish(scanner, mayWait),
      onError: (error) => this.#fail(error),
    }));
    await scheduler.start();
    const hasDroppedMeanwhile = this.#scheduler !== scheduler;
    this.historyQueue.setPaused(hasDroppedMeanwhile);
  }

  async #showFirstLook(scanner: HostScanner): Promise<void> {
    await takeFirstLook(scanner, this.spec.source);
    // An open session with no transcript may only have had it missed.
    this.sessions = scanner.build().sessions.filter(({ transcript }) => transcript);
    this.#onChange();
    // The walk will bring every file, and one pass over all costs less than a check of each.
    scanner.checkAll();
    // The frame is drawn from a timer, which the walk would hold up.
    await sleep(1);
  }

  #publish(scanner: HostScanner, mayWait?: (follower: Follower) => boolean): void {
    const { sessions, homes } = scanner.build(mayWait);
    this.sessions = sessions;
    const pollingBecause = this.#scheduler?.pollingBecause;
    this.state = { ...this.state, link: 'up', outage: undefined, homes, pollingBecause };
    this.#onChange();
  }

  #fail(error: unknown, { endsConnecting = false } = {}): void {
    if (this.#phase === 'closed') return;
    if (!(error instanceof Unreachable)) throw error;
    // Every call in flight fails with the link, and that is one outage.
    if (this.#phase === 'down' || (this.#phase === 'connecting' && !endsConnecting)) return;
    this.#disconnect('down');
    this.#goDown(error);
    const { nextTryAt } = this.state.outage ?? {};
    if (nextTryAt !== undefined) this.#retryTimer = setTimeout(() => this.watch(), nextTryAt - this.#options.now());
  }

  #disconnect(phase: 'down' | 'closed'): void {
    this.#phase = phase;
    clearTimeout(this.#retryTimer);
    this.historyQueue.setPaused(true);
    this.#scheduler?.stop();
    this.#scheduler = undefined;
  }

  #goDown(error: Unreachable): void {
    log('host down', { host: this.spec.name, reason: error.reason });
    this.state = { ...this.state, link: 'down', outage: outageAfter(error, this.state.outage, this.#options.now()) };
    this.sessions = this.sessions.map(asStale);
    this.#onChange();
  }
}

/** The outage after one more failed try, with the time of the next. */
export function outageAfter({ reason, message, detail }: Unreachable, before: Outage | undefined, now: number): Outage {
  const tries = (before?.tries ?? 0) + 1;
  // Offering a refused key again and again gets a client banned, and a changed host key needs a person.
  const needsPerson = reason === 'key-refused' || reason === 'host-key';
  const nextTryAt = needsPerson ? undefined : now + Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** (tries - 1));
  return { reason, message, detail, since: before?.since ?? now, tries, nextTryAt };
}

function asStale(state: SessionState): SessionState {
  return state.stale ? state : { ...state, stale: true, subagents: state.subagents.map(asStale) };
}
