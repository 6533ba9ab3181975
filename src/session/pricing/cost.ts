import type { EventOf } from '../events.ts';
import type { Cost, Usage } from '../session.ts';
import { pricesOf } from './prices.ts';
import type { Rate, Rates } from './rates.ts';
import { fastMultiplier } from './supplement.ts';

/** Anthropic charges twice the input rate to cache for an hour, and a tenth more to keep inference in the US. */
const ONE_HOUR_CACHE_MULTIPLIER = 2;
const US_ONLY_MULTIPLIER = 1.1;
const FLEX_MULTIPLIER = 0.5;

/** What the tokens of one `usage` event cost, at the rates of its time; `undefined` if the model has no price. */
export function priceOf({ tokens, request, billing = {}, at }: EventOf<'usage'>, model: string): Cost | undefined {
  // Agents record 0 for a subscription, and for a model whose price they do not know.
  if (billing.usd) return { usd: billing.usd, estimated: false };
  const prices = pricesOf(model);
  const rates = prices && (prices.rates.findLast((candidate) => appliesAt(candidate, at)) ?? prices.rates[0]);
  if (!prices || !rates) return undefined;

  const promptTokens = billing.promptTokens ?? request?.contextTokens ?? 0;
  const price = (rate: Rate): number =>
    typeof rate === 'number' ? rate : (rate.tiers.findLast(({ start }) => promptTokens > start)?.price ?? rate.base);
  const { input = 0, cached = 0, cacheWrite = 0, output = 0 } = tokens;
  const cacheWrite1h = Math.min(cacheWrite, billing.cacheWrite1h ?? 0);
  const microUsd =
    Math.max(0, input - cached - cacheWrite) * price(rates.input) +
    cached * price(rates.cached ?? rates.input) +
    (cacheWrite - cacheWrite1h) * price(rates.cacheWrite ?? rates.input) +
    cacheWrite1h * price(rates.cacheWrite1h ?? ONE_HOUR_CACHE_MULTIPLIER * price(rates.input)) +
    output * price(rates.output);

  const speed = prices.isNamedFast ? 'fast' : billing.speed;
  const bySpeed = speed === 'fast' ? (rates.fast ?? fastMultiplier(model)) : speed === 'flex' ? FLEX_MULTIPLIER : 1;
  const searches = ((billing.webSearches ?? 0) * (rates.webSearches ?? 0)) / 1000;
  return { usd: (microUsd / 1e6) * bySpeed * (billing.usOnly ? US_ONLY_MULTIPLIER : 1) + searches, estimated: true };
}

/** A record with no time is taken to be recent. */
function appliesAt({ from = 0, hours }: Rates, at = Infinity): boolean {
  if (at < from || !hours) return at >= from;
  const time = new Date(at).toJSON()?.slice(11, 16) ?? '';
  const [start, end] = hours;
  return start < end ? start <= time && time < end : start <= time || time < end;
}

/** `undefined` where nothing was recorded, or where part of the cost is unknown. */
export function costOf(usage: Usage): Cost | undefined {
  if (usage.costUsd !== undefined) return { usd: usage.costUsd, estimated: false };
  let total: Cost | undefined;
  for (const { tokens, cost, isUnpriced } of Object.values(usage.byModel)) {
    // An older Copilot gives only its output until it exits.
    if (isUnpriced || (cost?.estimated && tokens.input === undefined)) return undefined;
    if (cost) total = addCost(total, cost);
  }
  return total;
}

export function addCost(total: Cost | undefined, more: Cost): Cost {
  return total ? { usd: total.usd + more.usd, estimated: total.estimated || more.estimated } : more;
}

/** The models that leave this session without a cost. */
export function unpricedModels({ costUsd, byModel }: Usage): string[] {
  return costUsd === undefined ? Object.keys(byModel).filter((model) => model && byModel[model]?.isUnpriced) : [];
}
