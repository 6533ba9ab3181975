import { POLL_INTERVAL_MS } from '../machine/source/poll-timer.ts';
import { Unreachable } from '../machine/source/source.ts';
import { Backlog } from './history-queue.ts';
import { Lookout } from './scheduler.ts';
import type { FleetOptions, HostSpec } from './options.ts';
import { outageAfter } from './outage.ts';
import { Scout } from './scanner.ts';
import type { HostState, SessionState } from '../session/state.ts';

/** One host's link and rows. While it is down, the rows stay as they were last seen. */
export class Host {
  readonly spec: HostSpec;
  state: HostState;
  sessions: readonly SessionState[] = [];
  scout: Scout | undefined;
  readonly backlog = new Backlog((error) => this.#fail(error));
  readonly #options: FleetOptions;
  readonly #onNews: () => void;
  #lookout: Lookout | undefined;
  #attempt: Promise<void> = Promise.resolve();
  #retry: NodeJS.Timeout | undefined;
  #isConnecting = false;
  #isClosed = false;

  constructor(spec: HostSpec, options: FleetOptions, onNews: () => void) {
    this.spec = spec;
    this.#options = options;
    this.#onNews = onNews;
    this.state = { name: spec.name, transport: spec.transport?.description, link: 'connecting', homes: [] };
  }

  /** One complete look. */
  async load(): Promise<void> {
    try {
      const machine = await this.spec.source.connect();
      const scout = (this.scout = new Scout(this.spec, machine, this.#options));
      this.state = { ...this.state, userHome: machine.home };
      await scout.rescan();
      await scout.look();
      this.#publish(scout);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      this.sessions = this.scout?.sessions() ?? [];
      this.#goDown(error);
    }
  }

  watch(): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#attempt = this.#connect().catch((error: unknown) => this.#fail(error));
  }

  async settled(): Promise<void> {
    await this.#attempt;
    await this.backlog.drained();
    await this.#lookout?.lookNow();
  }

  refresh(): void {
    if (this.#lookout) void this.#lookout.refresh();
    else if (this.state.outage && !this.#isConnecting) this.watch();
  }

  reconsider(): void {
    this.scout?.reconsider();
    this.#lookout?.lookSoon();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#retry);
    this.#lookout?.stop();
    for (const follower of this.scout?.followers() ?? []) this.backlog.drop(follower);
    this.scout?.saveCheckpoints();
    this.spec.source.close();
  }

  async #connect(): Promise<void> {
    const { source } = this.spec;
    const { backlog } = this;
    this.#isConnecting = true;
    const machine = await source.connect().finally(() => (this.#isConnecting = false));
    if (this.#isClosed) return;
    this.state = { ...this.state, userHome: machine.home };
    this.scout?.reconnected(machine);
    const scout = (this.scout ??= new Scout(this.spec, machine, this.#options, {
      backlog,
      onHistoryRead: () => this.#lookout?.lookSoon(),
    }));
    const [onNews, onError] = [() => this.#publish(scout), (error: unknown) => this.#fail(error)];
    this.#lookout = new Lookout({
      source,
      scout,
      backlog,
      tick: this.#options.refreshEvery ?? POLL_INTERVAL_MS,
      now: this.#options.now,
      onNews,
      onError,
    });
    await this.#lookout.start();
  }

  #publish(scout: Scout): void {
    this.sessions = scout.sessions();
    const [homes, pollingBecause] = [scout.describeHomes(this.sessions), this.#lookout?.pollingBecause];
    this.state = { ...this.state, link: 'up', outage: undefined, homes, pollingBecause };
    this.#onNews();
  }

  #fail(error: unknown): void {
    if (this.#isClosed) return;
    if (!(error instanceof Unreachable)) throw error;
    // Every call in flight fails with the link, and that is one outage.
    if (this.#retry || this.#isConnecting) return;
    this.#lookout?.stop();
    this.#lookout = undefined;
    this.#goDown(error);
    const { nextTryAt } = this.state.outage ?? {};
    if (nextTryAt !== undefined) this.#retry = setTimeout(() => this.watch(), nextTryAt - this.#options.now());
  }

  #goDown(error: Unreachable): void {
    this.state = { ...this.state, link: 'down', outage: outageAfter(error, this.state.outage, this.#options.now()) };
    this.sessions = this.sessions.map(asStale);
    this.#onNews();
  }
}

function asStale(state: SessionState): SessionState {
  return state.stale ? state : { ...state, stale: true, subagents: state.subagents.map(asStale) };
}
