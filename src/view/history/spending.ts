// Today's cost and the accounts' rate limits, for the header and for `usage`.
import { forecastLimits, hasOpenWindow, type LimitForecast } from '../../session/limit-forecast.ts';
import { PACE_SPAN_MS, spentSince } from '../../session/recent-usage.ts';
import { type SessionState, withSubagents } from '../../session/state.ts';
import { chunkedFilter } from '../../text/chunks.ts';
import { memoised } from '../../text/memo.ts';
import { type Clock, DAY, duration, MINUTE, timeOfDay } from '../clock.ts';
import { labeller, labelText } from '../../session/labels.ts';
import { faint, joined, type Line, span } from '../line.ts';
import { dollars } from '../numbers.ts';

export type LimitsWording = 'long' | 'medium' | 'short';

const NEARLY_SPENT_PERCENT = 80;

const activeSince = chunkedFilter(({ lastActivity }: SessionState, from: number) => lastActivity >= from);
const spentToday = memoised((sessions: readonly SessionState[], midnight: number) =>
  spentSince(withSubagents(activeSince(sessions, midnight)), midnight),
);

/** `≥` marks a sum that leaves something out: a model with no price, or today's sessions from before `since`. */
export function todayLine(sessions: readonly SessionState[], since: number, { now }: Clock): Line {
  const midnight = new Date(now).setHours(0, 0, 0, 0);
  const { usd, hasUnpriced } = spentToday(sessions, midnight);
  return usd > 0 ? [faint('today '), span(`${hasUnpriced || now - since > midnight ? '≥' : ''}${dollars(usd)}`)] : [];
}

const knowsLimit = (state: SessionState, now: number): boolean =>
  withSubagents([state]).some((each) => hasOpenWindow(each, now));
/** Most of a long list is old, and says nothing of a limit or of the pace. */
const bearingOnLimits = chunkedFilter(
  (state: SessionState, now: number) => now - state.lastActivity <= 2 * PACE_SPAN_MS || knowsLimit(state, now),
);

/** Sessions in one agent home share an account. */
const accountsOf = memoised((sessions: readonly SessionState[], minute: number) => {
  const homes = new Map<string, SessionState[]>();
  const now = minute * MINUTE;
  const recent = bearingOnLimits(sessions, now);
  const bearing = recent.some((state) => knowsLimit(state, now)) ? recent : [];
  for (const state of bearing) {
    const home = `${state.host === 'local' ? '' : state.host}\0${state.home}`;
    if (!state.stale)
      homes
        .set(home, homes.get(home) ?? [])
        .get(home)
        ?.push(state);
  }
  return [...homes]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, members]) => {
      const { vendor, host } = members[0]!;
      const windows = forecastLimits(members, now).map((window) => ({
        ...window,
        user: window.heaviest && labelText(labeller(sessions)(window.heaviest)),
      }));
      return { name: host === 'local' ? vendor : `${vendor}@${host}`, windows };
    });
});

/** One line for each account that has recorded a limit. A window that has reset since says nothing about now. */
export function limitLines(sessions: readonly SessionState[], clock: Clock, wording: LimitsWording): Line[] {
  const when = (at: number): string => (at - clock.now < DAY ? timeOfDay(at) : `in ${duration(at - clock.now)}`);
  function windowLine({
    usedPercent,
    windowMinutes,
    resetsAt,
    runsOutAt,
    user,
  }: LimitForecast & { user?: string }): Line {
    const pace =
      runsOutAt &&
      {
        long: ` runs out ${when(runsOutAt)} at this pace`,
        medium: ` runs out ${when(runsOutAt)}`,
        short: ` out ${when(runsOutAt)}`,
      }[wording];
    return [
      faint(windowMinutes ? `${duration(windowMinutes * MINUTE)} ` : ''),
      span(`${Math.round(usedPercent)}%`, usedPercent >= NEARLY_SPENT_PERCENT ? 'bad' : 'plain'),
      span(pace || '', 'bad'),
      span(user && wording !== 'short' ? ` (${wording === 'long' ? 'mostly ' : ''}${user})` : ''),
      faint(resetsAt && wording === 'long' ? `${pace ? ',' : ''} resets ${when(resetsAt)}` : ''),
    ];
  }
  return accountsOf(sessions, Math.floor(clock.now / MINUTE)).flatMap(({ name, windows }) => {
    const current = windows.filter(({ resetsAt }) => !resetsAt || clock.isBefore(resetsAt));
    return current.length > 0 ? [[faint(`${name} `), ...joined(current.map(windowLine), faint(' · '))]] : [];
  });
}
