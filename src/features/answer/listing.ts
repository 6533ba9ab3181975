// Lays what the agents' own channels say over a fleet's waiting rows: the request in full, and the id that answers it.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Listing, RequestWatch } from '../../adapters/answering.ts';
import type { Fleet } from '../../fleet/fleet.ts';
import { withInserted } from '../../fleet/order.ts';
import { kindOfRequest, runningCall } from '../../session/request.ts';
import type { FleetState, SessionState } from '../../session/state.ts';
import type { Verdict } from '../../session/verdict.ts';
import { logError } from '../../machine/log.ts';
import { chunkedFilter, isSameList } from '../../text/chunks.ts';
import { type AnswerOptions, channelTo, hasChannel } from './access.ts';

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 60_000;
/** An agent that has stopped answering must not hold up a command that can do without it. A remote listing logs in first. */
const MAX_LISTING_MS = { local: 3000, remote: 10_000 };

/** With `needsRequests`, the fleet is neither shown nor settled until each listing has ended, however long it takes. */
export function withListedRequests(fleet: Fleet, options: AnswerOptions, { needsRequests = false } = {}): Fleet {
  const listeners = new Set<() => void>();
  const homes = new Map<string, WaitingHome>();
  /** Whatever draws a row relies on its staying the same object until it changes. */
  const overlaid = new WeakMap<SessionState, SessionState>();
  const answerable = chunkedFilter(
    (state: SessionState) => state.verdict.state === 'waiting' && !state.stale && hasChannel(options, state),
  );
  let current = fleet.state();

  function overlay(state: SessionState, watch: RequestWatch | undefined): SessionState {
    if (!watch || state.verdict.state !== 'waiting') return state;
    const listing = watch.listing(state);
    const verdict = listing ? verdictWith(listing, state) : state.verdict;
    const subagents = state.subagents.map((child) => overlay(child, watch));
    const last = overlaid.get(state) ?? state;
    if (isDeepStrictEqual(verdict, last.verdict) && isSameList(subagents, last.subagents)) return last;
    const next = { ...state, verdict, subagents };
    overlaid.set(state, next);
    return next;
  }

  function publish(): void {
    const base = fleet.state();
    const next: FleetState = { ...base };
    if (homes.size > 0) {
      // Waiting sessions come first, so the rest of a long list is left as it is.
      const end = base.sessions.indexOf(answerable(base.sessions).at(-1)!) + 1;
      const waiting = base.sessions.slice(0, end).map((state) => overlay(state, homes.get(homeKey(state))?.watch));
      const sessions = withInserted(base.sessions.slice(end), waiting);
      next.sessions = isSameList(sessions, current.sessions) ? current.sessions : sessions;
    }
    if (next.sessions === current.sessions && next.hosts === current.hosts) return;
    current = next;
    for (const listener of listeners) listener();
  }

  function followWaiting(): void {
    const waiting = answerable(fleet.state().sessions);
    const byHome = new Map<string, SessionState[]>();
    for (const state of waiting) byHome.set(homeKey(state), [...(byHome.get(homeKey(state)) ?? []), state]);
    for (const [key, home] of homes) {
      if (byHome.has(key)) continue;
      home.close();
      homes.delete(key);
    }
    for (const [key, sessions] of byHome) {
      const home = homes.get(key) ?? new WaitingHome(options, publish);
      homes.set(key, home);
      home.follow(sessions);
    }
    publish();
  }

  async function requestsListed(host?: string): Promise<void> {
    const wanted = [...homes.values()].filter((home) => host === undefined || home.host === host);
    await Promise.all(wanted.flatMap(({ listing }) => (needsRequests ? listing?.ended : listing?.endedOrLate) ?? []));
  }

  fleet.subscribe(followWaiting);
  followWaiting();
  return {
    ...fleet,
    state: () => current,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    shown: (host) => fleet.shown(host).then(() => requestsListed(host)),
    settled: () => fleet.settled().then(() => requestsListed()),
    close() {
      listeners.clear();
      for (const home of homes.values()) home.close();
      fleet.close();
    },
  };
}

/** One agent home, for as long as any of its sessions waits. */
class WaitingHome {
  watch: RequestWatch | undefined;
  /** The listing under way. */
  listing: { ended: Promise<void>; endedOrLate: Promise<void> } | undefined;
  readonly #options: AnswerOptions;
  readonly #onListed: () => void;
  #sessions: readonly SessionState[] = [];
  #isOutdated = false;
  #retry: { timer?: NodeJS.Timeout; ms: number } = { ms: FIRST_RETRY_MS };

  constructor(options: AnswerOptions, onListed: () => void) {
    this.#options = options;
    this.#onListed = onListed;
  }

  get host(): string | undefined {
    return this.#sessions[0]?.host;
  }

  follow(sessions: readonly SessionState[]): void {
    if (isSameList(sessions, this.#sessions)) return;
    this.#sessions = sessions;
    this.#relist();
  }

  close(): void {
    this.#sessions = [];
    clearTimeout(this.#retry.timer);
    this.watch?.close();
  }

  #relist = (): void => {
    this.#isOutdated = true;
    if (this.#sessions.length === 0 || this.#retry.timer || this.listing) return;
    const isRemote = this.#options.hosts.some(({ name, transport }) => name === this.host && transport);
    const late = sleep(MAX_LISTING_MS[isRemote ? 'remote' : 'local'], undefined, { ref: false });
    const ended = this.#list().finally(() => (this.listing = undefined));
    this.listing = { ended, endedOrLate: Promise.race([ended, late]) };
  };

  async #list(): Promise<void> {
    while (this.#isOutdated && this.#sessions[0] && !this.#retry.timer) {
      this.#isOutdated = false;
      try {
        const channel = this.watch ? undefined : await channelTo(this.#options, this.#sessions[0]);
        if (this.#sessions.length === 0) return;
        this.watch ??= channel?.answering.watchRequests(channel.access, this.#relist);
        await this.watch?.follow(this.#sessions);
        this.#retry = { ms: FIRST_RETRY_MS };
      } catch (error) {
        if (this.#sessions.length > 0) this.#startOverLater(error);
      }
      if (this.#sessions.length > 0) this.#onListed();
    }
  }

  /** Until then the rows stay as their transcripts have them, with no id. */
  #startOverLater(error: unknown): void {
    logError('requests-not-listed', error);
    const { ms } = this.#retry;
    const retry = (): void => {
      this.#retry.timer = undefined;
      this.#relist();
    };
    this.#retry = { timer: setTimeout(retry, ms).unref(), ms: Math.min(2 * ms, LAST_RETRY_MS) };
    this.watch?.close();
    this.watch = undefined;
  }
}

function verdictWith(listing: Listing, { verdict, session, lastActivity }: SessionState): Verdict {
  if ('instead' in listing) {
    const running = listing.instead === 'active' ? runningCall(session)?.action : undefined;
    const evidence = 'The agent itself says that no request is open.';
    return { state: listing.instead, certain: true, evidence, since: lastActivity, running };
  }
  const { request } = listing;
  // The transcript's id stays, so that what has told the user of this wait does not tell them again.
  const id = verdict.request?.id ?? request.answerId;
  const evidence = verdict.certain ? verdict.evidence : 'The agent itself lists an open request.';
  return { ...verdict, certain: true, evidence, request: { ...request, id, kind: kindOfRequest(request.action) } };
}

function homeKey({ host, vendor, home }: SessionState): string {
  return `${host}\n${vendor}\n${home}`;
}
