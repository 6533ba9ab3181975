import type { SessionEvent } from '../../session/events.ts';
import { asObject, asText, asTime, type Json } from '../../transcript/json.ts';
import type { ClaudeState } from './state.ts';

const SESSION_ID = /^[\da-f-]{36}$/;

/** The session that a fork copied this record from, if it says. Also notes in `state` whether the record is a copy. */
export function copiedFrom(record: Json, state: ClaudeState): string | undefined {
  const parent = originOf(record, state);
  if (parent !== undefined) {
    state.copying = true;
    state.copiedUntil = asTime(record.timestamp) ?? state.copiedUntil;
  } else if (state.copiedUntil !== undefined && !followsOn(record)) {
    // Some versions write each copy twice, the second time unmarked.
    state.copying = (asTime(record.timestamp) ?? Infinity) <= state.copiedUntil;
  }
  return parent;
}

/**
 * `/branch` marks every copy, and `--fork-session` the model's replies; before 2.1 a copy kept its session's id.
 * `session_id` is no such mark: it also names the earlier session after `/clear`.
 */
function originOf(record: Json, state: ClaudeState): string | undefined {
  const named = SESSION_ID.test(state.id) ? asText(record.sessionId) : undefined;
  const origin = asText(asObject(record.forkedFrom).sessionId) ?? asText(record.requestSessionId) ?? named;
  return origin === state.id || (state.isSubagent && origin === record.sessionId) ? undefined : origin;
}

/** A tool's result and a turn's end are copies if what they follow is. */
function followsOn(record: Json): boolean {
  return record.toolUseResult !== undefined || record.subtype === 'turn_duration';
}

/** A copied prompt may bear no mark, and so open a turn: the end of a copied turn must still close it. */
export function asCopies(events: readonly SessionEvent[]): SessionEvent[] {
  return events.map((event) => {
    if (event.kind === 'turn' && event.phase !== 'started') return { kind: 'turn', phase: 'completed' };
    return event.kind === 'meta' ? event : { ...event, inherited: true };
  });
}
