import { join } from 'node:path';
import { firstVisit } from '../features/away/visits.ts';
import { openSeen, type Seen } from '../features/seen/seen.ts';
import { Triage } from '../features/triage/triage.ts';
import type { Context } from './context.ts';

export const VISITS_FILE = 'visits.json';
/** Only so many marks are kept, so a turn from long ago that has none may well have been seen. */
const MAX_NEWS_AGE_MS = 14 * 86_400_000;

/** Where a file that outlives the run is kept. The demo keeps none. */
export function stateFile({ settings, folders }: Context, name: string): string | undefined {
  return settings.demo ? undefined : join(folders.state, name);
}

/** The marks that all runs share. Turns that finished after `from`, or since the dashboard was first opened, are new as well. */
export function readSeen(context: Context, from = Infinity): Seen {
  const firstAt = Math.max(firstVisit(stateFile(context, VISITS_FILE)) ?? Infinity, context.now() - MAX_NEWS_AGE_MS);
  return openSeen({ from: Math.min(from, firstAt), file: stateFile(context, 'seen.json'), now: context.now });
}

export const readTriage = (context: Context): Triage => new Triage(stateFile(context, 'triage.json'), context.now);
