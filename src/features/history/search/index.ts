import type { FleetOptions } from '../../../fleet/options.ts';
import type { HostState } from '../../../session/state.ts';
import { scan, type ScanListener, type ScannedSession } from '../scan/index.ts';
import { bestMatches, MAX_MATCHES, type SearchMatch, type SearchQuery } from './matches.ts';

/** A session in which every word occurs, or in one of whose subagents they all do. Times are on our clock. */
export interface FoundSession extends Pick<
  ScannedSession<'search'>,
  'id' | 'storeId' | 'vendor' | 'host' | 'project' | 'lastActivity'
> {
  branch: string | undefined;
  matches: (SearchMatch & { subagentId?: string })[];
}

interface SearchListener extends Omit<ScanListener<'search'>, 'onSession'> {
  /** Called for each transcript that matches, with a way to list all that has been found so far. */
  onFound?: (soFar: () => FoundSession[]) => void;
}

/** Looks through every transcript within `options.since`. The sessions come newest first. */
export async function search(
  options: FleetOptions,
  query: SearchQuery,
  { onFound, ...listener }: SearchListener,
): Promise<{ found: FoundSession[]; hosts: HostState[] }> {
  const found = new Map<string, FoundSession>();
  const soFar = (): FoundSession[] =>
    [...found.values()].sort((a, b) => b.lastActivity - a.lastActivity || (a.id < b.id ? -1 : 1));

  function onSession(scanned: ScannedSession<'search'>): void {
    const { id, storeId, parent, vendor, host, project, lastActivity, clockOffset, session, result } = scanned;
    if (session.warning) listener.onProblem(host, scanned.transcript, session.warning);
    if (result.length === 0) return;
    const key = JSON.stringify([host, vendor, parent ?? id]);
    const earlier = found.get(key);
    const own = result.map((match) => ({
      ...match,
      at: match.at && scanned.correctTime(match.at) - clockOffset,
      subagentId: parent && id,
    }));
    const matches = [...(earlier?.matches ?? []), ...own].sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
    found.set(key, {
      // A subagent may work in another folder, so the session's own transcript names the project where it can.
      ...(earlier && parent !== undefined
        ? earlier
        : { id: parent ?? id, storeId: parent ?? storeId, vendor, host, project, branch: session.meta.branch }),
      lastActivity: Math.max(lastActivity, earlier?.lastActivity ?? 0),
      matches: bestMatches(matches, MAX_MATCHES),
    });
    onFound?.(soFar);
  }

  const hosts = await scan(options, { kind: 'search', ...query }, { ...listener, onSession });
  return { found: soFar(), hosts };
}
