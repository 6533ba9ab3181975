import type { SessionEvent } from '../../../session/events.ts';
import { asNumber, asObject, asObjects, asText, asTime, isObject, type Json } from '../../../store/json.ts';
import { sumOf } from '../../shared/growth.ts';
import { keepLatest } from '../../shared/latest.ts';
import { callEvent, isOver, resultEvents } from './calls.ts';
import type { GeminiState, SeenReply } from './state.ts';
import { textsOf } from './text.ts';

const MAX_SEEN_REPLIES = 4;

/** A reply is written whole each time that it changes, so only what is new in this copy gives events. */
export function readReply(message: Json, state: GeminiState): SessionEvent[] {
  const id = asText(message.id) ?? '';
  const known = state.replies.find((reply) => reply.id === id);
  const reply = known ?? { id, hasTokens: false, settled: [] };
  if (!known) keepLatest(state.replies, reply, MAX_SEEN_REPLIES);

  const calls = asObjects(message.toolCalls);
  const text = textsOf(message.content).join('');
  const hasText = text.trim() !== '';
  const model = asText(message.model);
  const events: SessionEvent[] = [];
  if (!known && model) events.push({ kind: 'meta', model, contextWindow: contextWindowOf(model) });
  if (!known && hasText) events.push({ kind: 'reply', text });
  if (!reply.hasTokens && isObject(message.tokens)) events.push(...usageOf(message.tokens, model));
  reply.hasTokens ||= isObject(message.tokens);
  // No record ends a turn. If a later copy of this reply has calls, they open it again.
  if (!known && hasText && calls.length === 0 && !state.isSubagent) events.push({ kind: 'turn', phase: 'completed' });
  if (reply === state.replies.at(-1)) state.hidesCalls = !hasText && calls.length === 0;
  return [...events, ...readCalls(calls, reply, asTime(message.timestamp), state.isSubagent)];
}

function readCalls(calls: Json[], reply: SeenReply, madeAt: number | undefined, isSubagent: boolean): SessionEvent[] {
  const idOf = (call: Json, index: number): string => asText(call.id) ?? `${reply.id}:${index}`;
  const events: SessionEvent[] = [];
  for (const [index, call] of calls.entries()) {
    if (index < reply.settled.length) continue;
    events.push({ ...callEvent(idOf(call, index), call), at: madeAt });
    reply.settled.push(false);
  }
  const allCancelled = !isSubagent && calls.every(({ status }) => status === 'cancelled');
  for (const [index, call] of calls.entries()) {
    if (reply.settled[index] || !isOver(call)) continue;
    reply.settled[index] = true;
    const ending = [...resultEvents(idOf(call, index), call), ...reportIn(call)];
    if (allCancelled && index === calls.length - 1) ending.push({ kind: 'turn', phase: 'interrupted' });
    events.push(...ending.map((event) => ({ ...event, at: asTime(call.timestamp) })));
  }
  return events;
}

/** A subagent ends by handing its report to a tool. */
function reportIn(call: Json): SessionEvent[] {
  if (call.name !== 'complete_task' || call.status !== 'success') return [];
  const [report = ''] = Object.values(asObject(call.args));
  const text = asText(report) ?? asText(asObject(report).response) ?? JSON.stringify(report);
  return [
    { kind: 'reply', text },
    { kind: 'turn', phase: 'completed' },
  ];
}

function usageOf(counts: Json, model: string | undefined): SessionEvent[] {
  const count = (name: string): number | undefined => asNumber(counts[name]);
  const tokens = {
    input: sumOf(count('input'), count('tool')),
    cached: count('cached'),
    output: sumOf(count('output'), count('thoughts')),
    reasoning: count('thoughts'),
  };
  if (tokens.input === undefined && tokens.output === undefined) return [];
  return [{ kind: 'usage', tokens, model, request: { contextTokens: count('input') ?? 0 } }];
}

/** No record gives it. These are the limits that the CLI itself assumes. */
function contextWindowOf(model: string): number | undefined {
  if (model.startsWith('gemma-4')) return 256_000;
  return model.startsWith('gemini-') ? 1_048_576 : undefined;
}
