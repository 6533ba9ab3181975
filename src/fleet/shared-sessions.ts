import type { SessionState } from '../session/state.ts';
import type { HostSpec } from './options.ts';

/**
 * A container that mounts the user's home shows the same sessions as this machine does, and only one side may see the
 * agent. Each is shown once, from the side that knows most. Hosts that cannot share files are left alone.
 */
export function withoutSharedCopies(
  hosts: readonly { spec: HostSpec; sessions: readonly SessionState[] }[],
): SessionState[] {
  if (!hosts.some(({ spec }) => spec.transport?.mayShareFiles))
    return ([] as SessionState[]).concat(...hosts.map(({ sessions }) => sessions));
  const best = new Map<string, { state: SessionState; rank: number }>();
  for (const { spec, sessions } of hosts) {
    for (const state of sessions) {
      // A row with no transcript is named for a pid, which means nothing on another host.
      const isShareable = (spec.transport?.mayShareFiles ?? !spec.transport) && state.transcript !== undefined;
      const identity = isShareable ? `${state.vendor} ${state.id}` : state.key;
      const rank = rankOf(state, spec);
      if (rank > (best.get(identity)?.rank ?? -1)) best.set(identity, { state, rank });
    }
  }
  return [...best.values()].map(({ state }) => state);
}

/** This machine also sees its containers' processes, but not their panes or locks. So where both see one, the container wins. */
function rankOf({ stale, presence: { pid, pane } }: SessionState, { transport }: HostSpec): number {
  if (stale) return 0;
  if (pid === undefined) return transport ? 1 : 2;
  return (transport ? 4 : 3) + (pane && transport ? 1 : 0);
}
