import type { SessionEvent } from '../../../session/events.ts';
import { asNumber, asObject, asText, asTime, type Json } from '../../../store/json.ts';
import { birthOf } from '../store.ts';
import type { Past, Rollout } from './state.ts';

/** A fork writes its copy in one burst, and stamps each line anew. A longer pause, in ms, ends the copy. */
const BURST = 500;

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

export function pastOf(meta: Json, at: number | undefined): Past | undefined {
  const ownOrdinal = asNumber(meta.subagent_history_start_ordinal);
  const referred = asObject(meta.history_base).thread_id !== undefined;
  if (referred) return { ownOrdinal, referred };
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

export function isInherited(record: Json, { id, past }: Rollout, at: number | undefined): boolean {
  const ordinal = asNumber(record.ordinal);
  if (past?.ownOrdinal !== undefined && ordinal !== undefined) return ordinal < past.ownOrdinal;
  if (past?.bornAt === undefined || at === undefined) return false;
  const payload = asObject(record.payload);
  const inBurst = past.copiedAt !== undefined && at - past.copiedAt < BURST;
  if (record.type !== 'session_meta' && record.type !== 'event_msg') return inBurst || at < past.bornAt;

  // An event can say for certain: a turn's id holds the time at which it really began.
  const turnBorn = payload.type === 'task_started' ? birthOf(asText(payload.turn_id)) : undefined;
  const isForeign = record.type === 'session_meta' && payload.id !== id;
  const copied =
    at < past.bornAt || isForeign || (turnBorn === undefined ? inBurst : turnBorn < (birthOf(id) ?? past.bornAt));
  past.copiedAt = copied ? at : undefined;
  return copied;
}
