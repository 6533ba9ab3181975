import type { EventOf, SessionEvent } from './events.ts';
import { priceOf } from './pricing/cost.ts';
import type { LimitSample, RecentUsage } from './session.ts';

/** Every time zone's midnight falls on a quarter of an hour, so a checkpoint holds for any zone. */
const QUARTER_MS = 15 * 60_000;
/** The longest day, when the clocks go back, has 25 hours. */
const RECENT_MS = 26 * 3_600_000;
export const PACE_SPAN_MS = 3_600_000;
const SAMPLE_GAP_MS = 5 * 60_000;

/** `model` is the session's, for a request that names none. */
export function noteRecentUsage(holder: { recent?: RecentUsage }, event: SessionEvent, model = ''): void {
  const { at } = event;
  if (at === undefined || (event.kind !== 'usage' && event.kind !== 'limits')) return;
  const recent = (holder.recent ??= { quarters: [], limitSamples: [] });
  if (event.kind === 'usage') addRequest(recent, at - (at % QUARTER_MS), event, event.model ?? model);
  else recent.limitSamples = withSample(recent.limitSamples, { at, windows: event.limits });
}

function addRequest(recent: RecentUsage, start: number, event: EventOf<'usage'>, model: string): void {
  let quarter = recent.quarters.findLast((other) => other[0] === start);
  if (!quarter) {
    quarter = [start, 0, 0, false];
    recent.quarters = [...recent.quarters.filter(([other]) => Math.abs(start - other) <= RECENT_MS), quarter];
  }
  const tokens = (event.tokens.input ?? 0) + (event.tokens.output ?? 0);
  const usd = priceOf(event, model)?.usd;
  quarter[1] += tokens;
  quarter[2] += usd ?? 0;
  quarter[3] ||= usd === undefined && tokens > 0;
}

/** The newest sample is always kept. The one before it stays only if it is far enough from its own forerunner. */
function withSample(samples: readonly LimitSample[], sample: LimitSample): LimitSample[] {
  const [before, last] = [samples.at(-2), samples.at(-1)];
  const spaced = before && last && last.at - before.at < SAMPLE_GAP_MS ? samples.slice(0, -1) : samples;
  return [...spaced.filter(({ at }) => Math.abs(sample.at - at) <= PACE_SPAN_MS), sample];
}

interface Spending {
  tokens: number;
  usd: number;
  /** Some requests had no price, and are not in `usd`. */
  hasUnpriced: boolean;
}

/** What these sessions spent in the quarters that end after `from`, which is on our clock. */
export function spentSince(
  sessions: readonly { session: { recent?: RecentUsage }; clockOffset: number }[],
  from: number,
): Spending {
  const spent = { tokens: 0, usd: 0, hasUnpriced: false };
  for (const { session, clockOffset } of sessions) {
    // Two clocks that are in step still measure a few ms apart, which must not bring in the quarter before midnight.
    const offset = Math.round(clockOffset / QUARTER_MS) * QUARTER_MS;
    for (const [start, tokens, usd, hasUnpriced] of session.recent?.quarters ?? []) {
      if (start + QUARTER_MS - offset <= from) continue;
      spent.tokens += tokens;
      spent.usd += usd;
      spent.hasUnpriced ||= hasUnpriced;
    }
  }
  return spent;
}
