import { clip } from '../text/clean.ts';
import type { SessionEvent } from './events.ts';
import type { CallEntry, Entry, Session } from './session.ts';

const MAX_ENTRIES = 200;
export const ENTRY_LENGTH = 200;

export function addEntry(
  session: Session,
  kind: Entry['kind'],
  text: string,
  event: SessionEvent,
  call?: CallEntry,
): void {
  session.timeline.push({ kind, text: clip(text, ENTRY_LENGTH), at: event.at, place: event.place, call });
  session.entryCount++;
  if (session.timeline.length > MAX_ENTRIES) session.timeline.shift();
}

/** Counting a large table's keys is slow, and a full one stays full. */
const fullTables = new WeakSet<object>();

/** Updates one entry of a table whose keys come from a transcript. Past `limit` keys, new ones are dropped. */
export function updateEntry<Value>(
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
