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

export function byUrgency(a: SessionState, b: SessionState): number {
  return rank(a) - rank(b) || placeInRank(a) - placeInRank(b) || (a.key < b.key ? -1 : 1);
}
