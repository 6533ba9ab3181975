// Newer versions record each request's usage. Older ones give each message's output, and the rest only when they exit.
import type { SessionEvent, Tokens } from '../../../session/events.ts';
import { asNumber, asObject, asText, type Json } from '../../../store/json.ts';
import { grow, sumOf } from '../../shared/growth.ts';
import type { CopilotState, ModelTotals } from './state.ts';

const MAX_MODELS = 50;
/** Copilot bills in AI credits of one cent, and counts billionths of them. */
const NANO_CREDITS_PER_USD = 1e11;

export function readRequestUsage(data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  state.hasUsageRecords = true;
  const usage = asObject(data.usage);
  const [model, tokens] = [asText(usage.model), tokensOf(usage)];
  const isOwnContext =
    agentId === undefined && (usage.interactionType ?? 'conversation-agent') === 'conversation-agent';
  if (!isOwnContext) return [{ kind: 'usage', tokens, model, billing: { promptTokens: tokens.input } }];
  return [
    { kind: 'meta', model, contextWindow: asNumber(usage.maxPromptTokens) },
    { kind: 'usage', tokens, model, request: { contextTokens: tokens.input ?? 0 } },
  ];
}

export function readOutputTokens(message: Json, state: CopilotState): SessionEvent[] {
  const output = asNumber(message.outputTokens);
  state.run.requests++;
  if (state.hasUsageRecords || output === undefined) return [];
  state.run.output += output;
  return [{ kind: 'usage', tokens: { output }, model: asText(message.model) }];
}

/** The request that writes the summary is in no exit's totals. `postCompactionTokens` leaves out the system prompt and tools. */
export function readCompaction(data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  if (data.success === false) return [];
  const used = asObject(data.compactionTokensUsed);
  const tokens = tokensOf(used);
  const usage: SessionEvent[] =
    state.hasUsageRecords || tokens.input === undefined
      ? []
      : [{ kind: 'usage', tokens, model: asText(used.model), billing: { promptTokens: tokens.input } }];
  if (agentId !== undefined) return usage;
  const conversation = asNumber(data.conversationTokens ?? data.postCompactionTokens);
  const contextTokens =
    conversation && sumOf(conversation, ...[data.systemTokens, data.toolDefinitionsTokens].map(asNumber));
  return [...usage, { kind: 'meta', contextWindow: asNumber(data.tokenLimit) }, { kind: 'compaction', contextTokens }];
}

export function readTruncation(data: Json, _state: CopilotState, agentId: string | undefined): SessionEvent[] {
  return agentId === undefined ? contextOf(data.postTruncationTokensInMessages) : [];
}

export function readExit(data: Json, state: CopilotState): SessionEvent[] {
  const model = asText(data.currentModel);
  const meta: SessionEvent = { kind: 'meta', model: model === 'auto' ? undefined : model };
  if (state.hasUsageRecords) return [meta, ...readCredits(data, state)];
  return [meta, ...contextOf(data.currentTokens), ...readTotals(data, state), ...readCredits(data, state)];
}

/** The bill is trusted only while it covers the whole session: not in a fork, nor once the totals have restarted. */
export function readCredits(data: Json, state: CopilotState): SessionEvent[] {
  const usd = (asNumber(data.totalNanoAiu) ?? 0) / NANO_CREDITS_PER_USD;
  if (usd < (state.costUsd ?? 0)) state.hasPartialBill = true;
  state.costUsd = usd;
  return usd > 0 && !state.hasPartialBill ? [{ kind: 'cost', usd }] : [];
}

function contextOf(count: unknown): SessionEvent[] {
  const tokens = asNumber(count);
  return tokens ? [{ kind: 'context', tokens }] : [];
}

function readTotals(data: Json, state: CopilotState): SessionEvent[] {
  const totals = Object.entries(asObject(data.modelMetrics))
    .slice(0, MAX_MODELS)
    .map(([model, metrics]): ModelTotals => {
      const { usage, requests } = asObject(metrics);
      return { model, tokens: tokensOf(asObject(usage)), requests: asNumber(asObject(requests).count) ?? 0 };
    });
  if (totals.length === 0) return [];
  const isCumulative = includesEarlierRuns(totals, state);
  const before = isCumulative ? state.totals : [];
  let reportedOutput = state.run.output;
  state.hasPartialBill ||= !isCumulative;
  state.totals = totals;
  state.run = { output: 0, requests: 0 };

  return totals.flatMap(({ model, tokens, requests }) => {
    const earlier = before.find((total) => total.model === model);
    const growth = grow({ ...earlier?.tokens }, tokens);
    if (!growth) return [];
    const output = Math.max(0, (growth.output ?? 0) - reportedOutput);
    reportedOutput -= (growth.output ?? 0) - output;
    // The sizes of the single requests are lost, so the average one sets the rate.
    const count = requests - (earlier?.requests ?? 0);
    const promptTokens = count > 0 ? (growth.input ?? 0) / count : undefined;
    return [{ kind: 'usage', tokens: { ...growth, output }, model, billing: { promptTokens } }];
  });
}

/**
 * At an exit some versions give the totals of the whole session, and others those of this run alone. The messages of
 * this run tell which: the totals lie nearer either to them, or to them and the last exit's totals together.
 */
function includesEarlierRuns(totals: readonly ModelTotals[], { totals: before, run }: CopilotState): boolean {
  const sum = (list: readonly ModelTotals[], count: (total: ModelTotals) => number | undefined): number =>
    list.reduce((all, total) => all + (count(total) ?? 0), 0);
  const hasFallen = before.some(
    ({ model, tokens }) => (totals.find((total) => total.model === model)?.tokens.input ?? 0) < (tokens.input ?? 0),
  );
  if (hasFallen || before.length === 0) return !hasFallen;
  const count = ({ tokens, requests }: ModelTotals): number | undefined => (run.output > 0 ? tokens.output : requests);
  const earlier = sum(before, count);
  return earlier === 0 || sum(totals, count) - (run.output || run.requests) >= earlier / 2;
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
