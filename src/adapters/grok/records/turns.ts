import type { SessionEvent, Tokens, TurnPhase } from '../../../session/events.ts';
import { asNumber, asObject, asText, isObject, type Json } from '../../../store/json.ts';
import { OUTPUT_LIMIT_ERROR } from '../../shared/turn.ts';
import { typedWords } from '../../shared/typed.ts';
import type { GrokState } from './state.ts';

const TICKS_PER_USD = 1e10;
const PROMPT_PARTS_WITHIN_MS = 100;
export const MAX_SUBAGENTS = 1000;
const TYPED_IN_TURN = /<user_query>\n?([^]*?)\n?<\/user_query>/;

export function readPrompt(update: Json, state: GrokState, at: number | undefined): SessionEvent[] {
  const [content, meta] = [asObject(update.content), asObject(update._meta)];
  const isLaterPart = at !== undefined && state.promptAt !== undefined && at - state.promptAt < PROMPT_PARTS_WITHIN_MS;
  if (content.type !== 'text' || isLaterPart) return [];
  state.promptAt = at;
  const opening: SessionEvent[] = meta.promptIndex === undefined ? [] : [{ kind: 'turn', phase: 'started' }];
  if (opening.length > 0) Object.assign(state, { finished: [], failure: undefined });
  const text = meta.hideFromScrollback ? undefined : typedIn(content, opening.length === 0);
  return [
    { kind: 'meta', model: asText(meta.modelId) },
    ...opening,
    ...(text ? [{ kind: 'prompt', text } as const] : []),
  ];
}

function typedIn(content: Json, isInTurn: boolean): string | undefined {
  const { displayText, bash_command: command } = asObject(content._meta);
  if (typeof command === 'string') return `!${command}`;
  const text = asText(displayText) ?? asText(content.text) ?? '';
  return typedWords((isInTurn ? TYPED_IN_TURN.exec(text)?.[1] : undefined) ?? text);
}

export function readTurnEnd(update: Json, state: GrokState): SessionEvent[] {
  const phase = phaseAfter(update.stop_reason);
  const failure = update.stop_reason === 'max_tokens' ? OUTPUT_LIMIT_ERROR : asText(update.agent_result);
  const error = phase === 'failed' ? (failure ?? state.failure) : undefined;
  return [...(isObject(update.usage) ? readUsage(update.usage, state) : []), { kind: 'turn', phase, error }];
}

function phaseAfter(reason: unknown): TurnPhase {
  if (reason === 'error' || reason === 'rate_limit' || reason === 'max_tokens') return 'failed';
  return reason === 'cancelled' || reason === 'interrupted' ? 'interrupted' : 'completed';
}

function readUsage(usage: Json, state: GrokState): SessionEvent[] {
  const rows = Object.entries(asObject(usage.modelUsage));
  const request = state.contextTokens === undefined ? undefined : { contextTokens: state.contextTokens };
  const events = (rows.length > 0 ? rows : [[undefined, usage] as const]).map(([model, counts]): SessionEvent => ({
    kind: 'usage',
    model,
    tokens: tokensIn(asObject(counts)),
    request,
    billing: { promptTokens: averageInput(asObject(counts)) ?? request?.contextTokens },
  }));
  // `numTurns` counts the session's own requests, and `modelCalls` also those of the subagents that finished in time.
  const absorbs =
    state.finished.length > 0 && (asNumber(usage.modelCalls) ?? 0) > (asNumber(usage.numTurns) ?? Infinity);
  if (absorbs) state.absorbed = [...new Set([...state.absorbed, ...state.finished])].slice(-MAX_SUBAGENTS);
  const ticks = absorbs || usage.usageIsIncomplete || usage.costIsPartial ? undefined : asNumber(usage.costUsdTicks);
  state.costUsd = state.costUsd === null || ticks === undefined ? null : state.costUsd + ticks / TICKS_PER_USD;
  return state.costUsd === null ? events : [...events, { kind: 'cost', usd: state.costUsd }];
}

/** A turn's usage is the sum of its requests, so the average one sets the rate. */
function averageInput({ inputTokens, modelCalls }: Json): number | undefined {
  return asNumber(Number(inputTokens) / Number(modelCalls));
}

function tokensIn(counts: Json): Tokens {
  return {
    input: asNumber(counts.inputTokens),
    cached: asNumber(counts.cachedReadTokens),
    cacheWrite: asNumber(counts.cacheCreationTokens),
    output: asNumber(counts.outputTokens),
    reasoning: asNumber(counts.reasoningTokens),
  };
}
