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
