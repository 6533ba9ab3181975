import type { SessionEvent } from '../../../session/events.ts';
import { asNumber, asObject, asText, asTime, type Json } from '../../../store/json.ts';
import { birthOf } from '../store.ts';
import type { CopiedHistory, Rollout } from './state.ts';

/** A fork copies its parent's lines in one burst and gives each a new timestamp, so only a pause shows where they end. */
const COPY_PAUSE_MS = 500;

/** The thread that spawned this one. */
export function parentOf(meta: Json): string | undefined {
  const source = asObject(meta.source);
  const isChild = source.subagent !== undefined || source.internal !== undefined;
  const parent =
    asText(meta.parent_thread_id) ??
    asText(asObject(asObject(source.subagent).thread_spawn).parent_thread_id) ??
    (isChild ? asText(meta.session_id) : undefined);
  return parent === meta.id ? undefined : parent;
}

export function copiedHistoryOf(meta: Json, at: number | undefined): CopiedHistory | undefined {
  const ownOrdinal = asNumber(meta.subagent_history_start_ordinal);
  const isInOtherFile = asObject(meta.history_base).thread_id !== undefined;
  if (isInOtherFile) return { ownOrdinal, isInOtherFile };
  const holdsCopy = ownOrdinal !== undefined || asText(meta.forked_from_id);
  return holdsCopy ? { ownOrdinal, bornAt: asTime(meta.timestamp) ?? at } : undefined;
}

/** `history_base.thread_id` names a file: a thread's first, or one that a revert began. */
export function baseOf(meta: Json, rollout: Rollout): SessionEvent[] {
  const base = asObject(meta.history_base);
  const name = asText(base.thread_id);
  const bytes = asNumber(base.end_byte_offset);
  if (name === undefined || bytes === undefined) return [];
  // A fork can be reverted to a point that is still its parent's.
  const parentsEnd = asNumber(meta.forked_from_ordinal_exclusive) ?? -1;
  const isParents = name === meta.forked_from_id || (asNumber(base.end_ordinal_exclusive) ?? Infinity) <= parentsEnd;
  return [{ kind: 'base', name, bytes, own: name === meta.id || (rollout.reverted && !isParents) }];
}

export function isInherited(record: Json, { id, history }: Rollout, at: number | undefined): boolean {
  const ordinal = asNumber(record.ordinal);
  if (history?.ownOrdinal !== undefined && ordinal !== undefined) return ordinal < history.ownOrdinal;
  if (history?.bornAt === undefined || at === undefined) return false;
  const payload = asObject(record.payload);
  const inBurst = history.copiedAt !== undefined && at - history.copiedAt < COPY_PAUSE_MS;
  if (record.type !== 'session_meta' && record.type !== 'event_msg') return inBurst || at < history.bornAt;

  // An event can say for certain: a turn's id holds the time at which it really began.
  const turnBorn = payload.type === 'task_started' ? birthOf(asText(payload.turn_id)) : undefined;
  const isForeign = record.type === 'session_meta' && payload.id !== id;
  const isCopy =
    at < history.bornAt || isForeign || (turnBorn === undefined ? inBurst : turnBorn < (birthOf(id) ?? history.bornAt));
  history.copiedAt = isCopy ? at : undefined;
  return isCopy;
}
