import { posix } from 'node:path';
import type { Fleet } from '../../fleet/fleet.ts';
import type { HostSpec } from '../../fleet/options.ts';
import type { FocusRequest } from '../../machine/terminals/terminal.ts';
import type { UserTerminal } from '../../machine/terminals/user-terminal.ts';
import { onlyChanged, type SessionState } from '../../session/state.ts';
import { readDiff, reviewCheckout, type CheckoutReview, type ReviewedFile } from './checkout.ts';
import { findPullRequest, type PullRequest } from './pull-request.ts';
import { openShell } from './shell.ts';

/** What is known of a session's checkout. With no `checkout`, the session has none, or `problem` says why it is unknown. */
export interface Review {
  checkout?: CheckoutReview;
  pullRequest?: PullRequest;
  problem?: string;
}

export interface ReviewSettings {
  command?: string;
  pullRequests?: boolean;
}

interface ReviewOptions extends ReviewSettings {
  hosts: readonly HostSpec[];
  terminal: UserTerminal;
}

/** Keys move through rows faster than this, and the rows that they pass need no git. */
const SELECTION_DELAY_MS = 200;
const MIN_REFRESH_INTERVAL_MS = 3000;

/** Asks git about the selected session, and about any whose turn has just ended. Between those, nothing runs. */
export class Reviews {
  readonly #options: ReviewOptions;
  readonly #fleet: Pick<Fleet, 'state' | 'subscribe'>;
  readonly #reviews = new Map<string, Review>();
  readonly #listeners = new Set<() => void>();
  /** Loads run one at a time, so that the latest is also the last to be stored. */
  #queue: Promise<unknown> = Promise.resolve();
  readonly #inTurn = new Set<string>();
  readonly #changed = onlyChanged();
  #selection: { key: string; cwd?: string; isOpen: boolean; lastActivity: number } | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(options: ReviewOptions, fleet: Pick<Fleet, 'state' | 'subscribe'>) {
    this.#options = options;
    this.#fleet = fleet;
  }

  readonly of = (state: SessionState): Review | undefined => this.#reviews.get(state.key);

  /** Also watches for the ends of turns, until the function that it returns is called. */
  subscribe(listener: () => void): () => void {
    const unsubscribe = this.#fleet.subscribe(() => this.#onFleet());
    this.#listeners.add(listener);
    this.#onFleet();
    return () => {
      unsubscribe();
      clearTimeout(this.#timer);
      this.#listeners.delete(listener);
    };
  }

  /** Called for every frame. While the session `isOpen` in the drill-in, git is asked again as its transcript grows. */
  select(state: SessionState | undefined, isOpen: boolean): void {
    const before = this.#selection;
    const { cwd } = state?.session.meta ?? {};
    this.#selection = state && { key: state.key, cwd, isOpen, lastActivity: state.lastActivity };
    const isNewSelection = before?.key !== state?.key || (isOpen && !before?.isOpen);
    const hasChanged = before?.cwd !== cwd || (isOpen && before?.lastActivity !== state?.lastActivity);
    if (!isNewSelection && (this.#timer || !hasChanged)) return;
    clearTimeout(this.#timer);
    const fire = (): void => {
      this.#timer = undefined;
      if (state) void this.load(state);
    };
    this.#timer = setTimeout(fire, isNewSelection ? SELECTION_DELAY_MS : MIN_REFRESH_INTERVAL_MS);
  }

  /** Resolves once `of` has the answer. It never rejects. */
  async load(state: SessionState): Promise<void> {
    const host = this.#hostOf(state);
    const { cwd } = state.session.meta;
    if (!host || state.stale || !cwd || !posix.isAbsolute(cwd)) return;
    const loading = this.#queue.then(() => this.#askGit(state, host, cwd));
    this.#queue = loading;
    const { checkout, problem } = await loading;
    const known = this.of(state);
    const pullRequest = known?.checkout?.branch === checkout?.branch ? known?.pullRequest : undefined;
    this.#store(state, { checkout, problem, pullRequest });
    if (!checkout?.branch || !this.#options.pullRequests) return;
    const found = await findPullRequest(host.source, checkout.root);
    this.#store(state, { ...this.of(state), pullRequest: found });
  }

  async diff(state: SessionState, of: ReviewedFile | { hash: string }): Promise<string> {
    const [host, checkout] = [this.#hostOf(state), this.of(state)?.checkout];
    if (!host || !checkout) throw new Error('its checkout is gone');
    return readDiff(host.source, checkout, of);
  }

  /** Rejects with a sentence for the user. */
  async openShell(state: SessionState, windowName: string, suspend: FocusRequest['suspend']): Promise<void> {
    const host = this.#hostOf(state);
    const folder = this.of(state)?.checkout?.root ?? state.session.meta.cwd;
    if (!host || state.stale) throw new Error(`${state.host} is out of reach.`);
    if (!folder || !posix.isAbsolute(folder)) throw new Error('Its folder is not known.');
    const [names] = await host.source.list([folder]);
    if (!names) throw new Error(`${folder} is gone.`);
    const { command, terminal } = this.#options;
    await openShell({ folder, command, windowName, transport: host.transport }, terminal, suspend);
    await this.load(state);
  }

  #hostOf(state: SessionState): HostSpec | undefined {
    return this.#options.hosts.find(({ name }) => name === state.host);
  }

  async #askGit(state: SessionState, host: HostSpec, cwd: string): Promise<Review> {
    // The fleet finds checkouts by their `.git`, and leaves out a dotfiles repository in the user's home.
    if (!state.checkout) return {};
    try {
      return { checkout: await reviewCheckout(host.source, cwd, state.session.startedAt) };
    } catch (error) {
      return { problem: (error as Error).message };
    }
  }

  #store({ key }: SessionState, review: Review): void {
    this.#reviews.set(key, review);
    for (const listener of this.#listeners) listener();
  }

  #onFleet(): void {
    for (const state of this.#changed(this.#fleet.state().sessions)) {
      if (state.verdict.state === 'active' || state.verdict.state === 'waiting') this.#inTurn.add(state.key);
      else if (this.#inTurn.delete(state.key)) void this.load(state);
    }
  }
}
