import type { SessionEvent, Tokens } from '../../../session/events.ts';
import { asNumber, asObject, asText, type Json } from '../../../store/json.ts';
import { grow } from '../../shared/growth.ts';
import { keepLatest } from '../../shared/latest.ts';
import type { CopilotState } from './state.ts';

const MAX_MODELS = 50;

export function readRequestUsage(data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  state.hasUsageRecords = true;
  const usage = asObject(data.usage);
  const [model, tokens] = [asText(usage.model), tokensOf(usage)];
  const isOwnContext =
    agentId === undefined && (usage.interactionType ?? 'conversation-agent') === 'conversation-agent';
  if (!isOwnContext) return [{ kind: 'usage', tokens, model }];
  return [
    { kind: 'meta', model, contextWindow: asNumber(usage.maxPromptTokens) },
    { kind: 'usage', tokens, model, request: { contextTokens: tokens.input ?? 0 } },
  ];
}

/** Until it exits, an older version gives only each message's output. */
export function readOutputTokens(message: Json, state: CopilotState): SessionEvent[] {
  const output = asNumber(message.outputTokens);
  if (state.hasUsageRecords || output === undefined) return [];
  const model = asText(message.model);
  const counted = countedFor(model ?? '', state);
  counted.output = (counted.output ?? 0) + output;
  return [{ kind: 'usage', tokens: { output }, model }];
}

/** Each exit gives the totals of the whole session, earlier runs included. */
export function readTotals(data: Json, state: CopilotState): SessionEvent[] {
  if (state.hasUsageRecords) return [];
  return Object.entries(asObject(data.modelMetrics)).flatMap(([model, metrics]) => {
    const tokens = grow(countedFor(model, state), tokensOf(asObject(asObject(metrics).usage)));
    return tokens ? [{ kind: 'usage', tokens, model }] : [];
  });
}

function countedFor(model: string, state: CopilotState): Tokens {
  // Output of no named model is taken to be that of the first one named.
  const known = state.counted.find((counted) => counted.model === model || counted.model === '');
  if (known) return Object.assign(known, { model }).tokens;
  const tokens = {};
  keepLatest(state.counted, { model, tokens }, MAX_MODELS);
  return tokens;
}

function tokensOf(usage: Json): Tokens {
  return {
    input: asNumber(usage.inputTokens),
    cached: asNumber(usage.cacheReadTokens),
    cacheWrite: asNumber(usage.cacheWriteTokens),
    output: asNumber(usage.outputTokens),
    reasoning: asNumber(usage.reasoningTokens),
  };
}
