// A session may run for weeks, so each list and table that grows with its transcript has a limit.
import { clip } from '../text/clean.ts';
import type { SessionEvent, Todo } from './events.ts';
import type { CallEntry, TimelineEntry, Session } from './session.ts';

const MAX_TIMELINE_ENTRIES = 200;
export const MAX_ENTRY_CHARS = 200;
const MAX_TODOS = 200;
const MAX_TODO_CHARS = 500;

/** A list that is cut without a sign would pass for the whole, so the row's warning names each such one. */
export function noteLimit(session: Session, what: string): void {
  if (!session.limitsPassed?.includes(what)) (session.limitsPassed ??= []).push(what);
}

/** Past the limit, one last item stands for the rest, so that the list is done only when they are. */
export function boundedTodos(todos: readonly Todo[]): Todo[] {
  const kept = todos.slice(0, MAX_TODOS).map(({ text, status }) => ({ text: clip(text, MAX_TODO_CHARS), status }));
  const count = todos.length - kept.length;
  if (count === 0) return kept;
  const completed = todos.slice(MAX_TODOS).filter(({ status }) => status === 'completed').length;
  const text = `… and ${count} more, ${completed} completed`;
  return [...kept, { text, status: completed === count ? 'completed' : 'pending', standsFor: { count, completed } }];
}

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

/** Updates one entry of a table whose keys come from a transcript. Past `limit` keys, new ones are dropped, and it returns `false`. */
export function updateTable<Value>(
  table: Record<string, Value>,
  key: string,
  limit: number,
  update: (value: Value | undefined) => Value,
): boolean {
  const isKnown = Object.hasOwn(table, key);
  if (!isKnown && (fullTables.has(table) || Object.keys(table).length >= limit)) {
    fullTables.add(table);
    return false;
  }
  if (key !== '__proto__') table[key] = update(isKnown ? table[key] : undefined);
  return true;
}
