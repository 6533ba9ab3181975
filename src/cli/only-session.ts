import { matchSessions } from '../fleet/find.ts';
import type { FleetState, SessionState } from '../session/state.ts';
import type { Context } from './context.ts';
import { EXIT, Failure } from './failure.ts';
import { reportOutages } from './warnings.ts';

const MAX_LISTED = 5;

/** The one session that an id or its start means. It fails with the reason if there is none, or several. */
export function onlySession(context: Context, { sessions, hosts }: FleetState, id: string): SessionState {
  if (id === '') throw new Failure('the session id is empty', EXIT.usage);
  const matches = matchSessions(sessions, id);
  const [match] = matches;
  if (!match)
    throw new Failure(`no session has an id that starts with '${id}'`, reportOutages(context, hosts) || EXIT.failed);
  if (matches.length === 1) return match;
  const listed = matches.slice(0, MAX_LISTED).map((state) => `${state.id} (${state.vendor}, ${state.host})`);
  const more = matches.length > MAX_LISTED ? ', …' : '';
  throw new Failure(`'${id}' could mean ${matches.length} sessions: ${listed.join(', ')}${more}`, EXIT.usage);
}
