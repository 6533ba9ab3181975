// A session may run for weeks, so each list and table that grows with its transcript has a limit.
import { clip } from '../text/clean.ts';
import type { SessionEvent } from './events.ts';
import type { CallEntry, TimelineEntry, Session } from './session.ts';

const MAX_TIMELINE_ENTRIES = 200;
export const MAX_ENTRY_CHARS = 200;

export function addToTimeline(
  session: Session,
  kind: TimelineEntry['kind'],
  text: string,
  event: SessionEvent,
  call?: CallEntry,
): void {
  session.timeline.push({ kind, text: clip(text, MAX_ENTRY_CHARS), at: event.at, place: event.place, call });
  session.entryCount++;
  if (session.timeline.length > MAX_TIMELINE_ENTRIES) session.timeline.shift();
}

/** Counting the keys of a large table is slow. Keys are never removed, so a table found full is not counted again. */
const fullTables = new WeakSet<object>();

/** Updates one entry of a table whose keys come from a transcript. Past `limit` keys, new ones are dropped. */
export function updateTable<Value>(
  table: Record<string, Value>,
  key: string,
  limit: number,
  update: (value: Value | undefined) => Value,
): void {
  if (Object.hasOwn(table, key)) table[key] = update(table[key]);
  else if (key === '__proto__' || fullTables.has(table)) return;
  else if (Object.keys(table).length < limit) table[key] = update(undefined);
  else fullTables.add(table);
}
