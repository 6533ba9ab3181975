import { asObject, asTime, type Json } from '../../../store/json.ts';
import { isSummary, textsOf } from './text.ts';

/** When a process last opened the session. Gemini records no pid, so this time is how its process is found. */
export interface Opening {
  at?: number;
  isResumed?: boolean;
  /** The file was reopened by a record with no time. The next time dates it, unless a compression did it. */
  isUndated?: boolean;
}

export function noteOpening(opening: Opening, record: Json): void {
  const changes = asObject(record.$set);
  if (record.startTime !== undefined) opening.at = asTime(record.startTime);
  if (changes.sessionId !== undefined) opening.isUndated = true;
  const at = opening.isUndated ? asTime(changes.lastUpdated ?? record.timestamp) : undefined;
  if (at === undefined) return;
  opening.isUndated = false;
  if (textsOf(record.content).some(isSummary)) return;
  opening.at = at;
  opening.isResumed = true;
}
