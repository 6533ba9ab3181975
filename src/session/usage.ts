import { updateTable } from './bounded.ts';
import type { EventOf, Tokens } from './events.ts';
import { addCost, priceOf } from './pricing/cost.ts';
import type { Session, Usage } from './session.ts';

const TOKEN_KINDS = ['input', 'cached', 'cacheWrite', 'output', 'reasoning'] as const;
const MAX_MODELS = 100;

export function addUsage({ usage, meta }: Session, event: EventOf<'usage' | 'context' | 'limits' | 'cost'>): void {
  if (event.kind === 'limits') usage.limits = { windows: event.limits, at: event.at };
  else if (event.kind === 'cost') usage.costUsd = event.usd;
  else if (event.kind === 'context') usage.contextTokens = event.tokens;
  else {
    const model = event.model ?? meta.model ?? '';
    if (model) nameModel(usage, model, event.at);
    addToModel(usage, model, event);
    usage.contextTokens = event.request?.contextTokens ?? usage.contextTokens;
    usage.costUsd = undefined;
  }
}

/** Some agents count tokens before they name a model. Those tokens go to the first model that is named. */
export function nameModel(usage: Usage, model: string, at?: number): void {
  const unnamed = usage.byModel[''];
  if (!unnamed?.isUnpriced) return;
  delete usage.byModel[''];
  addToModel(usage, model, { kind: 'usage', tokens: unnamed.tokens, at });
}

function addToModel(usage: Usage, model: string, event: EventOf<'usage'>): void {
  // Past the limit, further models share one entry, so that the totals stay whole.
  const isListed = Object.hasOwn(usage.byModel, model) || Object.keys(usage.byModel).length < MAX_MODELS;
  updateTable(usage.byModel, isListed ? model : 'other models', MAX_MODELS + 1, (used = { tokens: {} }) => {
    addTokens(used.tokens, event.tokens);
    if (!event.tokens.input && !event.tokens.output && !event.billing?.usd) return used;
    const cost = priceOf(event, model);
    return cost ? { ...used, cost: addCost(used.cost, cost) } : { ...used, isUnpriced: true };
  });
}

export function addTokens(total: Tokens, more: Tokens): void {
  for (const kind of TOKEN_KINDS) if (more[kind] !== undefined) total[kind] = (total[kind] ?? 0) + more[kind];
}

/** `undefined` where the agent recorded none. */
export function totalTokens(usage: Usage): Tokens | undefined {
  const models = Object.values(usage.byModel);
  if (models.length === 0) return undefined;
  const total: Tokens = {};
  for (const { tokens } of models) addTokens(total, tokens);
  return total;
}

export function contextPercent({ usage, meta }: Readonly<Session>): number | undefined {
  if (usage.contextTokens === undefined || !meta.contextWindow) return undefined;
  return Math.min(100, Math.round((100 * usage.contextTokens) / meta.contextWindow));
}
