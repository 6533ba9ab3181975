import { updateTable } from './bounded.ts';
import type { EventOf, Tokens } from './events.ts';
import type { Session, Usage } from './session.ts';

const TOKEN_KINDS = ['input', 'cached', 'cacheWrite', 'output', 'reasoning'] as const;
const MAX_MODELS = 100;

export function addUsage({ usage, meta }: Session, event: EventOf<'usage' | 'limits' | 'cost'>): void {
  if (event.kind === 'limits') usage.limits = { windows: event.limits, at: event.at };
  else if (event.kind === 'cost') usage.costUsd = event.usd;
  else {
    updateTable(usage.byModel, event.model ?? meta.model ?? '', MAX_MODELS, (used = { tokens: {}, requests: 0 }) => {
      addTokens(used.tokens, event.tokens);
      if (event.request) used.requests++;
      return used;
    });
    usage.contextTokens = event.request?.contextTokens ?? usage.contextTokens;
    usage.costUsd = undefined;
  }
}

function addTokens(total: Tokens, more: Tokens): void {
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
