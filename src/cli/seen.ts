import { join } from 'node:path';
import { openSeen, type Seen } from '../features/seen/seen.ts';
import { Triage } from '../features/triage/triage.ts';
import type { Context } from './context.ts';

/** Where a file that outlives the run is kept. The demo keeps none. */
export function stateFile({ settings, folders }: Context, name: string): string | undefined {
  return settings.demo ? undefined : join(folders.state, name);
}

/** The marks that all runs share. Turns that finish after `from` are new as well. */
export function readSeen(context: Context, from = Infinity): Seen {
  return openSeen({ from, file: stateFile(context, 'seen.json') });
}

export const readTriage = (context: Context): Triage => new Triage(stateFile(context, 'triage.json'), context.now);
