import type { SessionState } from '../../session/state.ts';
import { nextChange } from '../../fleet/next-change.ts';
import { clip, oneLine } from '../../text/clean.ts';
import { SummaryCache } from './cache.ts';

/** One-sentence summaries from a model, made in the background. Its functions need no `this`. */
export interface Summaries {
  /** The summary of the session as it stands now, if one has been made. */
  of: (state: SessionState) => string | undefined;
  /** Asks for one ahead of the others, even after a failure. */
  request: (state: SessionState) => void;
  isPending: (state: SessionState) => boolean;
  /** Why the last try failed. */
  problem: () => string | undefined;
  subscribe: (listener: () => void) => () => void;
}

export interface Summariser extends Summaries {
  /** Says which sessions there are now. Those that call for a summary get one. */
  offer: (states: readonly SessionState[]) => void;
  /** Resolves once nothing is left to do. */
  drained: () => Promise<void>;
}

export interface SummaryOptions {
  ask: (state: SessionState) => Promise<string>;
  /** Every session, and not only those that need attention. */
  all: boolean;
  cacheFile?: string;
}

export const MAX_RUNNING = 2;
export const MAX_STARTS_PER_MINUTE = 60;
/** After so many failures in a row, only a request runs the command. */
export const MAX_FAILURES_IN_A_ROW = 3;
const MAX_SUMMARY_LENGTH = 300;

export function openSummaries({ ask, all, cacheFile }: SummaryOptions): Summariser {
  const cache = new SummaryCache(cacheFile);
  const listeners = new Set<() => void>();
  const running = new Set<string>();
  /** For each session, the `stageOf` last tried, so that a failure is not tried again unasked. */
  const tried = new Map<string, string>();
  let requested: SessionState[] = [];
  let offered: SessionState[] = [];
  let startedThisMinute = 0;
  let failures = 0;
  let problem: string | undefined;

  const of = (state: SessionState): string | undefined => cache.get(state.key, stageOf(state));
  const isDue = (state: SessionState): boolean =>
    (all || needsAttention(state)) &&
    state.complete &&
    !state.stale &&
    !of(state) &&
    tried.get(state.key) !== stageOf(state);
  const queue = (): SessionState[] => [...requested, ...(failures < MAX_FAILURES_IN_A_ROW ? offered : [])];
  const notifyListeners = (): void => listeners.forEach((listener) => listener());

  function startQueued(): void {
    for (const state of queue()) {
      if (running.size >= MAX_RUNNING || startedThisMinute >= MAX_STARTS_PER_MINUTE) return;
      if (!running.has(state.key)) void summarise(state);
    }
  }

  async function summarise(state: SessionState): Promise<void> {
    const { key } = state;
    const stage = stageOf(state);
    requested = requested.filter((other) => other.key !== key);
    offered = offered.filter((other) => other.key !== key);
    running.add(key);
    tried.set(key, stage);
    startedThisMinute++;
    setTimeout(releaseRateSlot, 60_000);
    try {
      const text = clip(oneLine(await ask(state)), MAX_SUMMARY_LENGTH);
      if (!text) throw new Error('printed nothing');
      cache.set(key, stage, text);
      failures = 0;
      problem = undefined;
    } catch (error) {
      failures++;
      problem = `the summary command ${(error as Error).message}`;
    }
    running.delete(key);
    startQueued();
    notifyListeners();
  }

  function releaseRateSlot(): void {
    startedThisMinute--;
    startQueued();
  }

  function subscribe(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }

  const isPending = ({ key }: SessionState): boolean => running.has(key) || queue().some((state) => state.key === key);

  return {
    of,
    isPending,
    subscribe,
    problem: () => problem,
    request(state) {
      if (of(state) || running.has(state.key)) return;
      requested = [state, ...requested.filter(({ key }) => key !== state.key)];
      startQueued();
      notifyListeners();
    },
    offer(states) {
      const keys = new Set(states.map(({ key }) => key));
      for (const key of tried.keys()) if (!keys.has(key)) tried.delete(key);
      offered = states.filter(isDue);
      startQueued();
    },
    async drained() {
      while (running.size > 0 || queue().length > 0) await nextChange({ subscribe });
    },
  };
}

function needsAttention({ verdict }: SessionState): boolean {
  return verdict.state === 'error' || (verdict.state === 'waiting' && verdict.certain);
}

/** A summary holds for one stage of a session. That changes with its state, request, turn and todos, not with each step. */
function stageOf({ verdict, session: { turn, todos } }: SessionState): string {
  const done = todos.filter(({ status }) => status === 'completed').length;
  return [verdict.state === 'done' ? 'idle' : verdict.state, verdict.request?.id, turn?.at, done].join(' ');
}
