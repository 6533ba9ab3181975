import type { Fleet } from './fleet.ts';
import { nextChange } from './next-change.ts';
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

/**
 * Resolves once a watched fleet can say which session this is, and how it stands. A prefix needs every host, to be known
 * as unique. A whole id needs only its own host, but all of that: a row shows before its subagents, which may change its state.
 */
export async function untilRead(fleet: Fleet, prefix: string): Promise<void> {
  const find = (): SessionState | undefined =>
    matchSessions(fleet.state().sessions, prefix).find(({ id }) => id === prefix);
  const ownHostSettled = async (): Promise<void> => {
    while (!find()) await nextChange(fleet);
    await fleet.settled(find()?.host);
  };
  await Promise.race([ownHostSettled(), fleet.settled()]);
}
