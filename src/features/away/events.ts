import type { Milestone } from '../../session/session.ts';
import { needs } from '../../session/describe.ts';
import type { SessionState } from '../../session/state.ts';
import { memoised } from '../../text/memo.ts';

/** A wait that was watched and one that was recorded are the same if they overlap by more than this. */
const SAME_WAIT_MS = 1000;

/** A milestone of any session, on our clock. A wait with no `until` is still open. */
export interface FleetEvent extends Omit<Milestone, 'kind'> {
  kind: Milestone['kind'] | 'crashed';
  /** The session's key. */
  key: string;
}

export interface AwaySummary {
  since: number;
  /** Each counts sessions, not turns. */
  finished: number;
  failed: number;
  crashed: number;
  waited: number;
  /** Summed over the sessions. */
  waitedMs: number;
}

export function openWaitOf({ key, verdict, session, lastActivity, stale }: SessionState): FleetEvent | undefined {
  if (verdict.state !== 'waiting' || !verdict.certain || stale) return undefined;
  return { key, kind: 'waited', at: verdict.since ?? lastActivity, text: needs(verdict, session.meta.cwd) ?? '' };
}

/** In no order. `watchedWaits` are those seen while watching, since most agents record no approval prompt. */
export function fleetEvents(sessions: readonly SessionState[], watchedWaits: readonly FleetEvent[]): FleetEvent[] {
  return sessions.flatMap((state) => eventsOf(state, watchedWaits));
}

const eventsOf = memoised((state: SessionState, watchedWaits: readonly FleetEvent[]): FleetEvent[] => {
  const { key, session, clockOffset } = state;
  const recorded = (session.milestones ?? []).map(({ at, until, ...milestone }): FleetEvent => ({
    ...milestone,
    key,
    at: at - clockOffset,
    until: until && until - clockOffset,
  }));
  const isRecorded = ({ at, until = Infinity }: FleetEvent): boolean =>
    recorded.some((other) => other.until !== undefined && other.at < until && other.until > at + SAME_WAIT_MS);
  const watched = watchedWaits.filter((wait) => wait.key === key && !isRecorded(wait));
  return [...recorded, ...watched, ...[openWaitOf(state), crashOf(state)].filter((event) => event !== undefined)];
});

function crashOf({ key, lastActivity, concerns }: SessionState): FleetEvent | undefined {
  const crash = concerns.find(({ kind }) => kind === 'crashed');
  return crash && { key, kind: 'crashed', at: lastActivity, text: crash.text };
}

/** `undefined` if nothing finished, failed, was cut off or began to wait after `since`. */
export function summariseAbsence(
  events: readonly FleetEvent[],
  since: number,
  now: number,
  hasRebooted: boolean,
): AwaySummary | undefined {
  const count = (wanted: FleetEvent['kind']): number =>
    new Set(events.filter(({ kind, at }) => kind === wanted && at > since).map(({ key }) => key)).size;
  const counts = {
    finished: count('finished'),
    failed: count('failed'),
    crashed: count('crashed'),
    waited: count('waited'),
  };
  if (!hasRebooted && Object.values(counts).every((sessions) => sessions === 0)) return undefined;
  const waits = events.filter(({ kind, until = now }) => kind === 'waited' && until > since);
  const waitedMs = waits.reduce((sum, { at, until = now }) => sum + Math.max(0, until - Math.max(at, since)), 0);
  return { since, ...counts, waited: new Set(waits.map(({ key }) => key)).size, waitedMs };
}
