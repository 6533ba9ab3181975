import type { SessionState } from '../session/state.ts';
import { withoutDuplicates } from './duplicates.ts';
import type { HostSpec } from './options.ts';

/**
 * A container that mounts the user's home shows the same sessions as this machine does, and only one side may see the
 * agent. Each is shown once, from the side that knows most. Hosts that cannot share files are left alone.
 */
export function withoutSharedCopies(
  hosts: readonly { spec: HostSpec; sessions: readonly SessionState[] }[],
): SessionState[] {
  const all = ([] as SessionState[]).concat(...hosts.map(({ sessions }) => sessions));
  if (!hosts.some(({ spec }) => spec.transport?.mayShareFiles)) return all;
  const transports = new Map(hosts.map(({ spec }) => [spec.name, spec.transport]));
  // A row with no transcript is named for a pid, which means nothing on another host.
  const mayBeShared = ({ host, transcript }: SessionState): boolean =>
    transcript !== undefined && (!transports.get(host) || transports.get(host)?.mayShareFiles === true);
  const rank = (state: SessionState): number => rankOf(state, transports.get(state.host) !== undefined);
  return all
    .filter((state) => !mayBeShared(state))
    .concat(withoutDuplicates(all.filter(mayBeShared), (one, other) => rank(one) > rank(other)));
}

/** This machine also sees its containers' processes, but not their panes or locks. So where both see one, the container wins. */
function rankOf({ stale, presence: { pid, pane } }: SessionState, isContainer: boolean): number {
  if (stale) return 0;
  if (pid === undefined) return isContainer ? 1 : 2;
  if (!isContainer) return 3;
  return pane ? 5 : 4;
}
