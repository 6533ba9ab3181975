import type { Billing, SessionEvent, Tokens } from '../../../session/events.ts';
import { asNumber, asObject, asObjects, asText, type Json } from '../../../store/json.ts';
import { grow, sumOf } from '../../shared/growth.ts';
import { keepLatest } from '../../shared/latest.ts';
import { isRepeat } from '../../shared/repeats.ts';
import { changedMeta } from './meta.ts';
import type { ClaudeState, CountedMessage } from './state.ts';

/** The model of the messages that Claude Code writes itself. */
export const SYNTHETIC_MODEL = '<synthetic>';
export const USUAL_WINDOW_TOKENS = 200_000;

const MAX_COUNTED_MESSAGES = 16;
const WIDE_WINDOW_TOKENS = 1_000_000;
const USUAL_WINDOW_MODELS = /claude-(3[.-]|haiku-4|(opus|sonnet)-4([.-][0-6])?(?!\d|[.-][7-9]))/;

/**
 * Each block of a message is a record that repeats its usage, and older versions let the output grow from one to the
 * next: only the growth is reported. An `aside` is a request outside the session's own context.
 */
export function readUsage(record: Json, state: ClaudeState, role: 'own' | 'aside'): SessionEvent[] {
  const message = asObject(record.message);
  const [model, usage] = [asText(message.model), asObject(message.usage)];
  if (model === SYNTHETIC_MODEL) return [];
  const tokens = tokensOf(usage);
  if (tokens.input === undefined && tokens.output === undefined)
    return role === 'own' ? changedMeta(state, { model }) : [];

  const key = keyOf(record);
  const earlier = state.counted.findLast((counted) => counted.key === key);
  if (!earlier && isRepeat(state.seen, key, undefined)) return [];
  const counted = earlier ?? { key, tokens: {}, extraSteps: 0 };
  if (key && !earlier) keepLatest(state.counted, counted, MAX_COUNTED_MESSAGES);

  // A reply can take several steps on the server. Its usage is their sum, but its context is that of the last.
  const steps = asObjects(usage.iterations);
  const lastStep = steps.findLast(isOwnStep);
  const contextTokens = (lastStep ? tokensOf(lastStep) : tokens).input ?? 0;
  const growth = grow(counted.tokens, tokens);
  const billing = billingOf(usage, contextTokens);
  const { webSearches } = billing;
  if (earlier) billing.webSearches = (webSearches ?? 0) - (earlier.webSearches ?? 0);
  else billing.usd = asNumber(record.costUSD);
  counted.webSearches = webSearches;
  state.outputTokens += growth?.output ?? 0;

  const events = readExtraSteps(steps, counted, model);
  if (earlier && !growth) return events;
  // A gateway may write the first block with no counts, and so the context is taken from whichever record brings them.
  const request = role === 'own' && growth?.input ? { contextTokens } : undefined;
  events.push({ kind: 'usage', tokens: earlier ? (growth ?? {}) : tokens, model, billing, request });
  if (role === 'aside') return events;
  if (contextTokens > USUAL_WINDOW_TOKENS) state.wideWindowModel = model;
  return [...changedMeta(state, { model, contextWindow: contextWindow(model, state) }), ...events];
}

export function readGrownUsage(record: Json, state: ClaudeState): SessionEvent[] {
  const key = keyOf(record);
  return state.counted.some((counted) => counted.key === key) ? readUsage(record, state, 'aside') : [];
}

/** Some gateways give every reply the same id, so the request's id is part of the key. */
function keyOf({ message, requestId }: Json): string | undefined {
  const id = asText(asObject(message).id);
  return id ? `${id} ${asText(requestId) ?? ''}` : undefined;
}

function isOwnStep({ type }: Json): boolean {
  return type !== 'advisor_message' && type !== 'compaction';
}

/** An advisor model's step and a compaction on the server are billed, but are left out of the reply's own usage. */
function readExtraSteps(steps: readonly Json[], counted: CountedMessage, model: string | undefined): SessionEvent[] {
  const fresh = steps.filter((step) => !isOwnStep(step)).slice(counted.extraSteps);
  counted.extraSteps += fresh.length;
  return fresh.map((step) => {
    const tokens = tokensOf(step);
    return { kind: 'usage', tokens, model: asText(step.model) ?? model, billing: billingOf(step, tokens.input) };
  });
}

function tokensOf(usage: Json): Tokens {
  const cached = asNumber(usage.cache_read_input_tokens);
  const { ephemeral_5m_input_tokens: short, ephemeral_1h_input_tokens: long } = asObject(usage.cache_creation);
  const total = asNumber(usage.cache_creation_input_tokens);
  const cacheWrite = total || (sumOf(asNumber(short), asNumber(long)) ?? total);
  return {
    input: sumOf(asNumber(usage.input_tokens), cached, cacheWrite),
    cached,
    cacheWrite,
    output: asNumber(usage.output_tokens),
    reasoning: asNumber(asObject(usage.output_tokens_details).thinking_tokens),
  };
}

function billingOf(usage: Json, promptTokens: number | undefined): Billing {
  return {
    promptTokens,
    cacheWrite1h: asNumber(asObject(usage.cache_creation).ephemeral_1h_input_tokens),
    speed: usage.speed === 'fast' ? 'fast' : usage.service_tier === 'batch' ? 'flex' : undefined,
    usOnly: usage.inference_geo === 'us' || undefined,
    webSearches: asNumber(asObject(usage.server_tool_use).web_search_requests),
  };
}

/** No record gives the window. The models up to 4.6 have the wide one only by choice; the later ones always. */
function contextWindow(model: string | undefined, state: ClaudeState): number | undefined {
  if (!model?.includes('claude-')) return undefined;
  const isWide = !USUAL_WINDOW_MODELS.test(model) || state.wideWindowModel === model || model.endsWith('[1m]');
  return isWide ? WIDE_WINDOW_TOKENS : USUAL_WINDOW_TOKENS;
}

/**
 * Claude Code writes its own figure on leaving a session. A fork's includes what its parent had spent, and a resumed
 * run's may start again from nothing, which shows in its counting less output than the transcript holds.
 */
export function readCost(record: Json, state: ClaudeState): SessionEvent[] {
  const usd = asNumber(record.totalCostUSD);
  const outputs = Object.values(asObject(record.modelUsage)).map((used) => asNumber(asObject(used).outputTokens));
  if (!usd || state.forked || record.hasUnknownModelCost === true) return [];
  const hasRestarted = usd < (state.costUsd ?? 0) || (sumOf(...outputs) ?? Infinity) < state.outputTokens;
  if (hasRestarted) return [];
  state.costUsd = usd;
  return [{ kind: 'cost', usd }];
}
