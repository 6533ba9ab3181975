import type { SessionEvent } from '../../../session/events.ts';
import { asNumber, asObject, asText, type Json } from '../../../store/json.ts';
import { todosFrom } from '../../shared/actions.ts';
import { isRepeat } from '../../shared/repeats.ts';
import { readCall, readResult } from './calls.ts';
import type { GrokState } from './state.ts';
import { MAX_SUBAGENTS, readPrompt, readTurnEnd } from './turns.ts';

/** The kinds of record that say nothing of use here. */
const IGNORED_KIND =
  /^(agent_thought_chunk|available_commands_update|background_tasks|compaction_checkpoint|config_option_update|diff_review|feedback_request|goal_updated|interaction_resolved|last_turn_summary|monitor_event|pending_interaction|reasoning_completed|relay_sync_status|rewind_marker|subagent_progress|tool_call_delta_chunk|usage_update|workflow_updated|auto_compact_(started|failed|cancelled)|(auto_continue|auto_recovery|hooks?|image|memory|model|plugins?|response|scheduled_task|session|task)_\w+)$/;
const KIND = /^\{"timestamp":\d+,"method":"[^"]*","params":\{"sessionId":"[^"]*","update":\{"sessionUpdate":"(\w+)"/;

export function skips(opening: string): boolean {
  return IGNORED_KIND.test(KIND.exec(opening)?.[1] ?? '');
}

export function updateIn(record: Json): Json {
  return asObject(asObject(record.params).update);
}

export function read(record: Json, state: GrokState): SessionEvent[] {
  const update = updateIn(record);
  const kind = asText(update.sessionUpdate) ?? '';
  if (IGNORED_KIND.test(kind)) return [];
  const meta = asObject(asObject(record.params)._meta);
  const seconds = asNumber(record.timestamp);
  const at = asNumber(meta.agentTimestampMs) ?? (seconds === undefined ? undefined : seconds * 1000);
  // Each process numbers its events from the start, so an id is unique only together with its time.
  const eventId = asText(meta.eventId);
  if (isRepeat(state.seen, eventId && `${eventId} ${at}`, at)) return [];
  const pendingMeta: SessionEvent[] = state.pendingMeta ? [{ kind: 'meta', ...state.pendingMeta }] : [];
  state.pendingMeta = undefined;
  state.contextTokens = asNumber(meta.totalTokens) || state.contextTokens;
  if (kind !== 'user_message_chunk') state.promptAt = undefined;

  // A copied record must leave no subagent or cost behind in the fork's state.
  const inherited = (at ?? Infinity) < (state.forkedAt ?? 0);
  const events = eventsOf(kind, update, inherited ? { ...state } : state, at);
  return [...pendingMeta, ...events.map((event) => (inherited ? { ...event, at, inherited } : { ...event, at }))];
}

function eventsOf(kind: string, update: Json, state: GrokState, at: number | undefined): SessionEvent[] {
  switch (kind) {
    case 'user_message_chunk':
      return readPrompt(update, state, at);
    case 'agent_message_chunk': {
      const text = asText(asObject(update.content).text);
      return text?.trim() ? [{ kind: 'reply', text }] : [];
    }
    case 'tool_call':
      return readCall(update);
    case 'tool_call_update':
      return readResult(update);
    case 'plan':
      return [{ kind: 'plan', todos: todosFrom(update.entries, 'content') }];
    case 'turn_completed':
      return readTurnEnd(update, state);
    case 'auto_compact_completed':
      state.contextTokens = asNumber(update.tokens_after);
      return [{ kind: 'compaction', contextTokens: state.contextTokens }];
    case 'current_mode_update':
      return [{ kind: 'meta', approvalMode: asText(update.currentModeId) }];
    case 'retry_state':
      state.failure = (asText(update.message) ?? asText(update.reason))?.slice(0, 1000);
      return [];
    case 'subagent_spawned':
      state.spawned = withChild(state.spawned, update);
      state.atWork = withChild(state.atWork, update);
      return [];
    case 'subagent_finished':
      state.finished = withChild(state.finished, update);
      state.atWork = state.atWork.filter((id) => id !== update.child_session_id);
      return [];
    default:
      return [{ kind: 'unknown', type: kind }];
  }
}

function withChild(ids: readonly string[], update: Json): string[] {
  return [...ids, asText(update.child_session_id) ?? ''].slice(-MAX_SUBAGENTS);
}
