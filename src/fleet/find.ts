import type { Fleet } from './fleet.ts';
import { loadFleet } from './open.ts';
import type { FleetOptions } from './options.ts';
import { type SessionState, withSubagents } from '../session/state.ts';

/** The sessions, subagents too, that an id or the start of one could mean. */
export function matchSessions(states: readonly SessionState[], prefix: string): SessionState[] {
  const wanted = prefix.toLowerCase();
  const matches = withSubagents(states).filter(({ id }) => id.toLowerCase().startsWith(wanted));
  const exact = matches.filter(({ id }) => id.length === wanted.length);
  return exact.length > 0 ? exact : matches;
}

/** Looks for a session of any age. The caller closes the fleet. */
export async function findSession(
  options: FleetOptions,
  prefix: string,
): Promise<{ fleet: Fleet; matches: SessionState[] }> {
  const fleet = await loadFleet({ ...options, pinned: prefix });
  return { fleet, matches: matchSessions(fleet.state().sessions, prefix) };
}
