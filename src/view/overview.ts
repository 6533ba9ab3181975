// What the dashboard's header and `--once` both say of the whole fleet.
import type { SessionState } from '../session/state.ts';
import type { RateLimit } from '../session/events.ts';
import { memoised } from '../text/memo.ts';
import { DAY, duration, MINUTE, timeOfDay, type Clock } from './clock.ts';
import { groupCounts, type StateGroup } from './display-state.ts';
import type { Frame } from './frame.ts';
import { faint, gap, joined, span, type Line } from './line.ts';

const NEARLY_SPENT_PERCENT = 80;

export function countsLine({ rows, fleet, demo }: Frame, as: 'words' | 'glyphs'): Line {
  const label = (group: StateGroup, count: number): string =>
    group === 'waiting'
      ? `${count} need${count === 1 ? 's' : ''} you`
      : `${count} ${group === 'concern' ? 'to check' : group}${group === 'error' && count > 1 ? 's' : ''}`;
  const parts = groupCounts(
    rows.flatMap(({ countedIn }) => countedIn),
    as === 'words' ? label : undefined,
  );
  const looking = fleet.hosts.some(({ link }) => link === 'connecting');
  return [
    span(' fleetwatch', 'strong'),
    faint(demo ? ' demo' : ''),
    gap(as === 'words' ? 3 : 2),
    ...(rows.length > 0
      ? joined(parts, gap(as === 'words' ? 3 : 1))
      : [faint(looking ? 'looking…' : 'no sessions yet')]),
  ];
}

/** Sessions in one agent home share an account, so the newest report speaks for them all. */
const newestReports = memoised((sessions: readonly SessionState[]): SessionState[] => {
  const reportedAt = (state: SessionState | undefined): number => state?.session.usage.limits?.at ?? 0;
  const newest = new Map<string, SessionState>();
  for (const state of sessions) {
    if (!state.session.usage.limits || state.stale) continue;
    const account = `${state.host === 'local' ? '' : state.host}\0${state.home}`;
    if (reportedAt(state) >= reportedAt(newest.get(account))) newest.set(account, state);
  }
  return [...newest].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, state]) => state);
});

/** Each account's rate-limit windows. One that has reset since it was reported says nothing about now. */
export function limitsLine(sessions: readonly SessionState[], clock: Clock, withResets: boolean): Line {
  const accounts = newestReports(sessions).map(({ vendor, host, session, clockOffset }): Line => {
    const windows = (session.usage.limits?.windows ?? [])
      .map((window) => ({ ...window, resetsAt: window.resetsAt && window.resetsAt - clockOffset }))
      .filter(({ resetsAt }) => !resetsAt || clock.isBefore(resetsAt))
      .map((window) => windowLine(window, clock, withResets));
    const account = host === 'local' ? vendor : `${vendor}@${host}`;
    return windows.length > 0 ? [faint(`${account} `), ...joined(windows, faint(' · '))] : [];
  });
  return joined(accounts, faint('   '));
}

function windowLine({ usedPercent, windowMinutes, resetsAt }: RateLimit, clock: Clock, withReset: boolean): Line {
  const when = (at: number): string => (at - clock.now < DAY ? timeOfDay(at) : `in ${duration(at - clock.now)}`);
  return [
    faint(windowMinutes ? `${duration(windowMinutes * MINUTE)} ` : ''),
    span(`${Math.round(usedPercent)}%`, usedPercent >= NEARLY_SPENT_PERCENT ? 'bad' : 'plain'),
    faint(withReset && resetsAt ? ` resets ${when(resetsAt)}` : ''),
  ];
}
