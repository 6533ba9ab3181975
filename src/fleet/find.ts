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
 * Resolves once a watched fleet can say which session this is, and how it stands. A prefix needs every host's rows, to be
 * known as unique. A whole id needs only its own host's, but all of those: a subagent may show after its parent, and change
 * its state. No history is waited for but that family's.
 */
export async function untilRead(fleet: Fleet, prefix: string): Promise<void> {
  const matches = (): SessionState[] => matchSessions(fleet.state().sessions, prefix);
  const exact = (): SessionState | undefined => matches().find(({ id }) => id === prefix);
  const ownHostShown = async (): Promise<void> => {
    while (!exact()) await nextChange(fleet);
    await fleet.shown(exact()?.host);
  };
  await Promise.race([ownHostShown(), fleet.shown()]);

  while (matches().length === 1) {
    const preview = withSubagents(matches()).find(({ complete, stale }) => !complete && !stale);
    if (!preview) return;
    fleet.focus(preview.key);
    await nextChange(fleet);
    // Its history may name further subagents.
    await fleet.shown(preview.host);
  }
}
