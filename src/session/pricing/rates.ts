// The shape of a price list, and how one is made from the data of https://github.com/pydantic/genai-prices.
import type { MatchLogic } from '@pydantic/genai-prices';
import { asNumber, asObject, asObjects, asText, asTime, isObject, type Json } from '../../store/json.ts';

/** Dollars for a million tokens. A request whose input is above a tier's `start` pays that tier's price throughout. */
export type Rate = number | { base: number; tiers: { start: number; price: number }[] };

export interface Rates {
  input: Rate;
  output: Rate;
  cached?: Rate;
  cacheWrite?: Rate;
  cacheWrite1h?: Rate;
  /** Dollars for a thousand searches that the provider runs. */
  webSearches?: number;
  /** What fast or priority mode multiplies every rate by. */
  fast?: number;
  /** The rates apply from this time on. */
  from?: number;
  /** The rates apply only between these times of day, as `HH:MM` in UTC. */
  hours?: [start: string, end: string];
}

export interface ModelPrices {
  /** The last that applies to a request is used. */
  rates: Rates[];
  contextWindow?: number;
}

/** For each seller, a rule for the names that may be its models, and a rule for each model. */
export type PriceList = { match: MatchLogic; models: (ModelPrices & { match: MatchLogic })[] }[];

/** Bedrock's names, such as `us.anthropic.claude-…`, have prices of their own, and must be tried before the maker's. */
const BEDROCK_NAMES: MatchLogic = { contains: 'anthropic.claude' };

/** Keeps the sellers that a model's name identifies. OpenRouter's prices then serve for the makers that are left. */
export function compactPriceList(data: unknown): PriceList {
  const providers = asObjects(data);
  const modelsOf = (id: string): Json[] => asObjects(providers.find((provider) => provider.id === id)?.models);
  const makers = providers.flatMap(({ model_match: match, models }) =>
    isObject(match) ? [{ match: match as MatchLogic, models: asObjects(models).flatMap(compactModel) }] : [],
  );
  const others = modelsOf('openrouter').flatMap((model) => {
    const name = /^[^/]+\/([^:]+)$/.exec(asText(model.id) ?? '')?.[1];
    const isLeft = name !== undefined && !makers.some(({ match }) => matches(match, name));
    return isLeft ? compactModel({ ...model, match: { equals: name } }) : [];
  });
  const bedrock = modelsOf('aws').filter(({ id }) => asText(id)?.includes('claude'));
  return [
    { match: BEDROCK_NAMES, models: bedrock.flatMap(compactModel) },
    ...makers,
    { match: { contains: '' }, models: others },
  ];
}

function compactModel({ match, prices, context_window }: Json): PriceList[number]['models'] {
  const rates = (Array.isArray(prices) ? asObjects(prices) : [{ prices }]).flatMap(compactRates);
  if (!isObject(match) || rates.length === 0) return [];
  return [{ match: match as MatchLogic, rates, contextWindow: asNumber(context_window) }];
}

function compactRates(dated: Json): Rates[] {
  const [prices, constraint] = [asObject(dated.prices), asObject(dated.constraint)];
  const input = asRate(prices.input_mtok);
  if (input === undefined) return [];
  const [start, end] = [constraint.start_time, constraint.end_time].map((time) => asText(time)?.slice(0, 5));
  return [
    {
      input,
      output: asRate(prices.output_mtok) ?? 0,
      cached: asRate(prices.cache_read_mtok),
      cacheWrite: asRate(prices.cache_write_mtok),
      cacheWrite1h: asRate(prices.cache_write_1h_mtok),
      webSearches: asNumber(prices.web_searches_kcount),
      from: asTime(constraint.start_date),
      hours: start && end ? [start, end] : undefined,
    },
  ];
}

function asRate(value: unknown): Rate | undefined {
  const base = asNumber(asObject(value).base);
  if (base === undefined) return asNumber(value);
  const tiers = asObjects(asObject(value).tiers).map(({ start, price }) => ({
    start: asNumber(start) ?? 0,
    price: asNumber(price) ?? base,
  }));
  return { base, tiers };
}

/** `name` is in lower case. */
export function matches(rule: MatchLogic, name: string): boolean {
  if ('or' in rule) return rule.or.some((part) => matches(part, name));
  if ('and' in rule) return rule.and.every((part) => matches(part, name));
  if ('equals' in rule) return name === rule.equals.toLowerCase();
  if ('starts_with' in rule) return name.startsWith(rule.starts_with.toLowerCase());
  if ('ends_with' in rule) return name.endsWith(rule.ends_with.toLowerCase());
  if ('contains' in rule) return name.includes(rule.contains.toLowerCase());
  return 'regex' in rule && new RegExp(rule.regex).test(name);
}
