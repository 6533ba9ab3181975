import type { State } from '../session/verdict.ts';
import type { SessionState } from '../session/state.ts';

const URGENCY: Record<State, number> = { waiting: 0, error: 2, active: 3, idle: 4, done: 5 };
const OUT_OF_REACH = 10;

function rank({ verdict: { state, certain }, stale }: SessionState): number {
  return URGENCY[state] + (state === 'waiting' && !certain ? 1 : 0) + (stale ? OUT_OF_REACH : 0);
}

/** The longest wait first; active rows by their start, so that they stay put; finished rows newest first. */
function placeInRank({ verdict, session, lastActivity, clockOffset }: SessionState): number {
  if (verdict.state === 'active') return (session.startedAt ?? Number.MAX_SAFE_INTEGER) - clockOffset;
  return verdict.state === 'waiting' || verdict.state === 'error' ? (verdict.since ?? lastActivity) : -lastActivity;
}

function byUrgency(a: SessionState, b: SessionState): number {
  return rank(a) - rank(b) || placeInRank(a) - placeInRank(b) || (a.key < b.key ? -1 : 1);
}

/** Adds sessions to a list that is in order of urgency. A few are placed by halving, with no look at most of the list. */
export function withInserted(sorted: readonly SessionState[], more: readonly SessionState[]): SessionState[] {
  const head: SessionState[] = [];
  let from = 0;
  for (const state of more.toSorted(byUrgency)) {
    let [low, high] = [from, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (byUrgency(sorted[middle]!, state) < 0) low = middle + 1;
      else high = middle;
    }
    while (from < low) head.push(sorted[from++]!);
    head.push(state);
  }
  return head.concat(sorted.slice(from));
}
