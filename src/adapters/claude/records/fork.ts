import type { SessionEvent } from '../../../session/events.ts';
import { asObject, asText, asTime, type Json } from '../../../store/json.ts';
import type { ClaudeState } from './state.ts';

const SESSION_ID = /^[\da-f-]{36}$/;

/**
 * A file is made at its session's first prompt, and opens with a snapshot for each prompt so far. In a fork, all that
 * comes before the last of those prompts is a copy. Many versions leave no other mark.
 */
export function readSnapshot(record: Json, state: ClaudeState): SessionEvent[] {
  const [uuid, at] = [asText(record.messageId), asTime(asObject(record.snapshot).timestamp)];
  if (!state.hasConversation && record.isSnapshotUpdate !== true && uuid && at) state.firstOwnPrompt = { uuid, at };
  return [];
}

/** Notes in `state` whether a conversation record is a copy, and gives the session that it came from if it says. */
export function noteOrigin(record: Json, state: ClaudeState): string | undefined {
  const parent = originOf(record, state);
  state.hasConversation = true;
  const mayBeCopy = parent !== undefined || state.firstOwnPrompt || state.copying || state.copiedUntil !== undefined;
  const at = (mayBeCopy ? asTime(record.timestamp) : undefined) ?? Infinity;
  if (state.firstOwnPrompt && (record.uuid === state.firstOwnPrompt.uuid || at >= state.firstOwnPrompt.at))
    state.firstOwnPrompt = undefined;
  if (parent !== undefined && at < Infinity) state.copiedUntil = at;
  // Some versions write each copy twice, the second time unmarked.
  const isRepeat = at <= (state.copiedUntil ?? 0);
  state.copying =
    parent !== undefined ||
    state.firstOwnPrompt !== undefined ||
    isRepeat ||
    (state.copying === true && dependsOnPrevious(record));
  state.hasOwnReply ||= !state.copying && record.type === 'assistant';
  state.forked ||= state.copying && record.type === 'assistant';
  return parent;
}

/**
 * `/branch` marks every copy, and `--fork-session` the model's replies; before 2.1 a copy kept its session's id.
 * `session_id` is no such mark: it also names the earlier session after `/clear`.
 */
function originOf(record: Json, state: ClaudeState): string | undefined {
  // Copies come first, so another id after the session's own output marks no copy.
  const named = !state.hasOwnReply && SESSION_ID.test(state.id) ? asText(record.sessionId) : undefined;
  const origin = asText(asObject(record.forkedFrom).sessionId) ?? asText(record.requestSessionId) ?? named;
  return origin === state.id || (state.isSubagent && origin === record.sessionId) ? undefined : origin;
}

/** A tool's result and a turn's end never carry a mark, so they are copies if the record before them was. */
function dependsOnPrevious(record: Json): boolean {
  return (
    record.toolUseResult !== undefined || record.subtype === 'turn_duration' || record.subtype === 'stop_hook_summary'
  );
}

/** A copied prompt with no mark opens a turn, so the end of a copied turn is kept as our own, to close it again. */
export function asInherited(events: readonly SessionEvent[]): SessionEvent[] {
  return events.map((event) => {
    if (event.kind === 'turn' && event.phase !== 'started') return { kind: 'turn', phase: 'completed' };
    return event.kind === 'meta' ? event : { ...event, inherited: true };
  });
}
