// When an account's rate limit will run out. It goes only by the percentages that the vendor itself recorded.
import type { RateLimit } from './events.ts';
import { PACE_SPAN_MS, spentSince } from './recent-usage.ts';
import { type SessionState, withSubagents } from './state.ts';

/** Vendors round to whole percents, so two samples closer than this give a wild pace. */
const MIN_SPAN_MS = 5 * 60_000;
/** With no newer sample than this, nothing is using the window, and there is no pace. */
const MAX_SAMPLE_AGE_MS = 30 * 60_000;
/** Some versions record the time left rather than the reset, so one window's reset drifts by seconds. */
const SAME_RESET_MS = 2 * 60_000;

/** Times are on our clock. */
export interface LimitForecast extends RateLimit {
  /** Only if, at the present pace, that comes before the reset. */
  runsOutAt?: number;
  /** The session that has spent the most in the last hour. */
  heaviest?: SessionState;
}

type LimitReading = RateLimit & { at: number };

export function hasOpenWindow({ session, clockOffset }: SessionState, now: number): boolean {
  return session.usage.limits?.windows.some(({ resetsAt }) => !resetsAt || resetsAt - clockOffset > now) ?? false;
}

/** The windows that have yet to reset, the shortest first. `sessions` are those of one account. */
export function forecastLimits(sessions: readonly SessionState[], now: number): LimitForecast[] {
  const readings = withSubagents(sessions)
    .flatMap(({ session: { recent, usage }, clockOffset }) => {
      const bearsOnPace = ({ at }: { at: number }): boolean =>
        now + clockOffset - at <= MAX_SAMPLE_AGE_MS + PACE_SPAN_MS;
      // The latest figures are in `usage`, whatever their age, and whether they came from the transcript or a side file.
      const samples = [...(recent?.limitSamples.filter(bearsOnPace) ?? []), ...(usage.limits ? [usage.limits] : [])];
      return samples.flatMap(({ at = 0, windows }) =>
        windows.map((window) => ({
          ...window,
          at: at - clockOffset,
          resetsAt: window.resetsAt && window.resetsAt - clockOffset,
        })),
      );
    })
    .sort((a, b) => a.at - b.at);
  const latest = [...new Map(readings.map((reading) => [reading.windowMinutes, reading])).values()];
  return latest
    .filter(({ at, resetsAt, windowMinutes = 0 }) => (resetsAt ?? at + (windowMinutes || Infinity) * 60_000) > now)
    .sort((a, b) => (a.windowMinutes ?? 0) - (b.windowMinutes ?? 0))
    .map((last) => {
      const { usedPercent, windowMinutes, resetsAt } = last;
      const runsOutAt = now - last.at <= MAX_SAMPLE_AGE_MS ? runOutTime(last, readings, now) : undefined;
      return {
        usedPercent,
        windowMinutes,
        resetsAt,
        runsOutAt,
        heaviest: runsOutAt === undefined ? undefined : heaviestOf(sessions, now),
      };
    });
}

function runOutTime(last: LimitReading, readings: readonly LimitReading[], now: number): number | undefined {
  const { at, usedPercent, windowMinutes, resetsAt } = last;
  if (resetsAt === undefined || usedPercent >= 100) return undefined;
  const earlier = readings.find(
    (other) =>
      other.windowMinutes === windowMinutes &&
      Math.abs((other.resetsAt ?? 0) - resetsAt) <= SAME_RESET_MS &&
      at - other.at <= PACE_SPAN_MS &&
      at - other.at >= MIN_SPAN_MS,
  );
  // With no earlier sample, all that is known is that the window opened empty.
  const first = earlier ?? { at: windowMinutes === undefined ? at : resetsAt - windowMinutes * 60_000, usedPercent: 0 };
  if (at - first.at < MIN_SPAN_MS || usedPercent <= first.usedPercent) return undefined;
  const runsOutAt = at + ((100 - usedPercent) * (at - first.at)) / (usedPercent - first.usedPercent);
  return runsOutAt < resetsAt ? Math.max(now, runsOutAt) : undefined;
}

/** By cost where every session has a price, since a cached token weighs far less against a limit than a new one. */
function heaviestOf(sessions: readonly SessionState[], now: number): SessionState | undefined {
  const spenders = sessions
    .map((state) => ({ state, ...spentSince(withSubagents([state]), now - PACE_SPAN_MS) }))
    .filter(({ tokens }) => tokens > 0);
  const measure = spenders.some(({ hasUnpriced }) => hasUnpriced) ? 'tokens' : 'usd';
  return spenders.sort((a, b) => b[measure] - a[measure])[0]?.state;
}
