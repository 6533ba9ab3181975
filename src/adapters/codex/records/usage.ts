import type { Billing, RateLimit, SessionEvent, Tokens } from '../../../session/events.ts';
import { asNumber, asObject, asText, isObject, type Json } from '../../../store/json.ts';
import type { Rollout } from './state.ts';

const SPEEDS = new Map<unknown, Billing['speed']>([
  ['priority', 'fast'],
  ['fast', 'fast'],
  ['flex', 'flex'],
]);

export function tokensOf(usage: Json): Tokens {
  return {
    input: asNumber(usage.input_tokens),
    cached: asNumber(usage.cached_input_tokens ?? usage.cache_read_input_tokens),
    cacheWrite: asNumber(usage.cache_write_input_tokens),
    output: asNumber(usage.output_tokens),
    reasoning: asNumber(usage.reasoning_output_tokens),
  };
}

/** The growth of a running total. One that has fallen began again from nothing. */
export function tokensSince(before: Tokens | undefined, total: Tokens): Tokens {
  if (!before || sum(total) < sum(before)) return total;
  const growth = (kind: keyof Tokens): number | undefined =>
    total[kind] && Math.max(0, total[kind] - (before[kind] ?? 0));
  return {
    input: growth('input'),
    cached: growth('cached'),
    cacheWrite: growth('cacheWrite'),
    output: growth('output'),
    reasoning: growth('reasoning'),
  };
}

function sum({ input = 0, output = 0 }: Tokens): number {
  return input + output;
}

/** Written as soon as the model has answered, where the count waits for the calls to end. */
export function readUsageRecord(record: Json, rollout: Rollout): SessionEvent[] {
  rollout.usage.reported = true;
  rollout.settings.serviceTier = asText(record.service_tier) ?? rollout.settings.serviceTier;
  return request(tokensOf(asObject(record.usage)), rollout, asText(record.model));
}

export function readTokenCount(event: Json, rollout: Rollout, at: number | undefined): SessionEvent[] {
  rollout.settings.serviceTier =
    asText(event.service_tier ?? asObject(event.info).service_tier) ?? rollout.settings.serviceTier;
  const events = isObject(event.info) ? readCount(event.info, rollout) : [];
  return isObject(event.rate_limits) ? [...events, ...readLimits(event.rate_limits, rollout, at)] : events;
}

function readCount(info: Json, rollout: Rollout): SessionEvent[] {
  const { usage, history } = rollout;
  const before = usage.total;
  const total = isObject(info.total_token_usage) ? tokensOf(info.total_token_usage) : undefined;
  const last = isObject(info.last_token_usage) ? info.last_token_usage : undefined;
  usage.total = total ?? before;

  // A count is repeated when only the rate limits changed, and after a compaction, with the context's new size.
  if (total && before && sum(total) === sum(before)) {
    const tokens = last && sum(tokensOf(last)) === 0 ? asNumber(last.total_tokens) : undefined;
    return tokens ? [{ kind: 'context', tokens }] : [];
  }
  // A fork starts from its parent's total, and may repeat that.
  const repeated = usage.reported || (history?.isInOtherFile && !usage.answered);
  usage.reported = false;
  const events = repeated ? [] : request(last ? tokensOf(last) : tokensSince(before, total ?? {}), rollout);
  const contextWindow = asNumber(info.model_context_window);
  if (contextWindow !== usage.contextWindow) events.push({ kind: 'meta', contextWindow });
  usage.contextWindow = contextWindow;
  return events;
}

function request(tokens: Tokens, { settings }: Rollout, model?: string): SessionEvent[] {
  if (sum(tokens) === 0) return [];
  const speed = SPEEDS.get(settings.serviceTier);
  return [{ kind: 'usage', tokens, model, request: { contextTokens: tokens.input ?? 0 }, billing: { speed } }];
}

function readLimits(snapshot: Json, { usage }: Rollout, at: number | undefined): SessionEvent[] {
  // Some models have an allowance of their own, reported in turn with the account's.
  if ((snapshot.limit_id ?? 'codex') !== 'codex') return [];
  const limits = [snapshot.primary, snapshot.secondary].flatMap((window) => limitOf(asObject(window), at));
  usage.exhaustedUntil = limits.findLast(({ usedPercent }) => usedPercent >= 100)?.resetsAt;
  return limits.length > 0 ? [{ kind: 'limits', limits }] : [];
}

function limitOf(window: Json, at: number | undefined): RateLimit[] {
  const usedPercent = asNumber(window.used_percent);
  if (usedPercent === undefined) return [];
  const [on, after] = [asNumber(window.resets_at), asNumber(window.resets_in_seconds)];
  const resetsAt = on === undefined ? at && after && at + after * 1000 : on * 1000;
  return [{ usedPercent, windowMinutes: asNumber(window.window_minutes), resetsAt: resetsAt || undefined }];
}
