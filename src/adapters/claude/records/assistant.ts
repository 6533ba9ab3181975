import type { SessionEvent } from '../../../session/events.ts';
import { asNumber, asObject, asObjects, asText, type Json } from '../../../store/json.ts';
import { textOf, textsOf } from '../../shared/content.ts';
import type { ClaudeState } from './state.ts';
import { readTodoCall } from './todos.ts';
import { actionOf, asksOf } from './tools.ts';
import { endTurn, ensureTurn } from '../../shared/turn.ts';
import { readUsage, SYNTHETIC_MODEL } from './usage.ts';

const FINAL_STOPS = new Set<unknown>(['end_turn', 'stop_sequence', 'refusal']);
/** On resuming a session that died in mid-turn, Claude Code closes that turn with this reply. No model wrote it. */
const PLACEHOLDER_REPLY = 'No response requested.';
/** Older versions end a usage limit's message with its reset time, in epoch seconds. */
const RESET_SUFFIX = /\|(\d{10})$/;
const PLAN_TOOL = /^(TodoWrite|Task(Create|Update))$/;
const WINDOW_MINUTES = [
  ['five_hour', 5 * 60],
  ['seven_day', 7 * 24 * 60],
] as const;

export function readAssistant(record: Json, state: ClaudeState): SessionEvent[] {
  const message = asObject(record.message);
  if (record.isApiErrorMessage === true) return readFailure(record, textOf(message.content), state);
  if (message.model === SYNTHETIC_MODEL)
    return textsOf(message.content).flatMap((text) => (text === PLACEHOLDER_REPLY ? [] : reply(text)));

  const events = [...ensureTurn(state), ...readUsage(record, state, 'own')];
  let last: unknown;
  for (const block of blocksOf(message.content)) {
    if (block.type === 'text') events.push(...reply(asText(block.text) ?? ''));
    else if (block.type === 'tool_use') events.push(...readCall(block, state));
    last = block.type;
  }
  // The stop reason is repeated on the record of every block, thinking included. Only the text block ends the turn.
  if (last === 'text' && FINAL_STOPS.has(message.stop_reason)) events.push(endTurn(state, 'completed'));
  return events;
}

function blocksOf(content: unknown): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asObjects(content);
}

function reply(text: string): SessionEvent[] {
  return text.trim() === '' ? [] : [{ kind: 'reply', text }];
}

function readCall(block: Json, state: ClaudeState): SessionEvent[] {
  const id = asText(block.id) ?? '';
  const name = asText(block.name) ?? '';
  const input = asObject(block.input);
  const action = actionOf(name, input, state.shellCwd);
  const reason = action.type === 'shell' ? asText(input.description) : undefined;
  const asks = asksOf(action, state.meta.approvalMode);
  const isPlanUpdate = PLAN_TOOL.test(name) || undefined;
  const started: SessionEvent[] = state.started.includes(id) ? [{ kind: 'started', id }] : [];
  const plan = readTodoCall(id, name, input, state);
  return [{ kind: 'call', id, action, asks, reason, isPlanUpdate }, ...started, ...plan];
}

function readFailure(record: Json, text: string, state: ClaudeState): SessionEvent[] {
  const failure = endTurn(state, 'failed', text.replace(RESET_SUFFIX, '') || asText(record.error));
  const quota = asObject(record.quotaLimits);
  const resets = quota.status === 'rejected' ? asNumber(quota.resetsAt) : Number(RESET_SUFFIX.exec(text)?.[1]);
  if (!resets) return [failure];
  const windowMinutes = WINDOW_MINUTES.find(([name]) => asText(quota.rateLimitType)?.startsWith(name))?.[1];
  return [{ kind: 'limits', limits: [{ usedPercent: 100, windowMinutes, resetsAt: resets * 1000 }] }, failure];
}
