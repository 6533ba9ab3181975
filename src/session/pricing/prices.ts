import type { MatchLogic } from '@pydantic/genai-prices';
import type { Usage } from '../session.ts';
import { makers, type Rates } from './price-list.ts';

const knownRates = new Map<string, Rates | undefined>();

/** `undefined` for a model that is not on the list. */
export function estimate(model: string, { tokens, requests }: Usage['byModel'][string]): number | undefined {
  if (!knownRates.has(model)) knownRates.set(model, findRates(model.toLowerCase()));
  const rates = knownRates.get(model);
  const { input, output, cached = 0, cacheWrite = 0 } = tokens;
  if (!rates || input === undefined || output === undefined) return undefined;
  // Rates rise with the size of one request, so the tier is that of the average request, not of the session's sum.
  const requestSize = input / Math.max(1, requests);
  const price = (count: number, rate: Rates['input'] = 0): number =>
    count *
    (typeof rate === 'number' ? rate : (rate.tiers.findLast(({ start }) => requestSize > start)?.price ?? rate.base));
  const uncached = Math.max(0, input - cached - cacheWrite);
  const total = price(uncached, rates.input) + price(cached, rates.cached) + price(cacheWrite, rates.cacheWrite);
  return (total + price(output, rates.output)) / 1e6;
}

function findRates(name: string): Rates | undefined {
  const isFor = ({ match }: { match: MatchLogic }): boolean => matches(match, name);
  const rates = makers.find(isFor)?.models.find(isFor)?.rates;
  return rates?.input === undefined ? undefined : rates;
}

function matches(rule: MatchLogic, name: string): boolean {
  if ('or' in rule) return rule.or.some((part) => matches(part, name));
  if ('and' in rule) return rule.and.every((part) => matches(part, name));
  if ('equals' in rule) return name === rule.equals.toLowerCase();
  if ('starts_with' in rule) return name.startsWith(rule.starts_with.toLowerCase());
  if ('ends_with' in rule) return name.endsWith(rule.ends_with.toLowerCase());
  return 'contains' in rule ? name.includes(rule.contains.toLowerCase()) : new RegExp(rule.regex).test(name);
}
