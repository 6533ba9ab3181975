import { isDeepStrictEqual } from 'node:util';
import type { FleetState, SessionState } from '../session/state.ts';
import { allEvents, eventsAt } from '../session/transcript/events.ts';
import type { Fleet } from './fleet.ts';
import { Host } from './host.ts';
import type { FleetOptions } from './options.ts';
import type { HostScanner } from './scanner.ts';
import { withInserted } from './order.ts';
import { withoutSharedCopies } from './shared-sessions.ts';

/** One complete look at every host. */
export async function loadFleet(options: FleetOptions): Promise<Fleet> {
  const { fleet, hosts } = assemble(options);
  await Promise.all(hosts.map((host) => host.load()));
  const overlaid = options.overlay?.(fleet);
  await overlaid?.settled();
  return overlaid ?? fleet;
}

/** Follows every host until it is closed. No host waits for another. */
export function watchFleet(options: FleetOptions): Fleet {
  const { fleet, hosts, syncHosts } = assemble(options);
  for (const host of hosts) host.watch();
  const stopFollowing = options.followHosts?.(syncHosts);
  const watched = {
    ...fleet,
    close(): void {
      stopFollowing?.();
      fleet.close();
    },
  };
  return options.overlay?.(watched) ?? watched;
}

function assemble(given: FleetOptions): { fleet: Fleet; hosts: Host[]; syncHosts: () => void } {
  const options = { ...given };
  const listeners = new Set<() => void>();
  const hosts = options.hosts.map((spec) => new Host(spec, options, publish));
  let state: FleetState = { sessions: [], hosts: hosts.map((host) => host.state) };
  let sessionsByHost = hosts.map((host) => host.sessions);

  function publish(): void {
    const hostStates = hosts.map((host) => host.state);
    const sameSessions =
      hosts.length === sessionsByHost.length && hosts.every((host, at) => host.sessions === sessionsByHost[at]);
    const sameHosts = isDeepStrictEqual(hostStates, state.hosts);
    if (sameSessions && sameHosts) return;
    sessionsByHost = hosts.map((host) => host.sessions);
    const sessions = sameSessions ? state.sessions : sortedLike(state.sessions, withoutSharedCopies(hosts));
    state = { sessions, hosts: sameHosts ? state.hosts : hostStates };
    for (const listener of listeners) listener();
  }

  function syncHosts(): void {
    for (const gone of hosts.filter(({ spec }) => !options.hosts.includes(spec)))
      hosts.splice(hosts.indexOf(gone), 1)[0]?.close();
    for (const spec of options.hosts.filter((each) => !hosts.some((host) => host.spec === each))) {
      const host = new Host(spec, options, publish);
      hosts.push(host);
      host.watch();
    }
    publish();
  }

  const locate = (session: SessionState): ReturnType<HostScanner['locate']> =>
    hosts.find(({ spec }) => spec.name === session.host)?.scanner?.locate(session.key);

  const fleet: Fleet = {
    state: () => state,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async shown(name) {
      const wanted = hosts.filter(({ spec }) => name === undefined || spec.name === name);
      await Promise.all(wanted.map((host) => host.shown()));
    },
    async settled() {
      await Promise.all(hosts.map((host) => host.settled()));
    },
    focus(key) {
      for (const host of hosts) host.historyQueue.focus(host.scanner?.locate(key)?.follower);
    },
    setSince(since) {
      options.since = since;
      for (const host of hosts) host.checkAll();
    },
    include(ids) {
      if (isDeepStrictEqual(new Set(ids), options.included ?? new Set())) return;
      options.included = new Set(ids);
      for (const host of hosts) host.checkAll();
    },
    refresh() {
      for (const host of hosts) host.refresh();
    },
    async *events(session) {
      const { home, follower } = locate(session) ?? {};
      if (home && follower) yield* allEvents(home.context, follower.transcript, follower.folded?.copied);
    },
    async eventsAt(session, place) {
      const { home, follower } = locate(session) ?? {};
      return home && follower ? eventsAt(home.context, follower.transcript, place) : [];
    },
    close() {
      listeners.clear();
      for (const host of hosts) host.close();
    },
  };
  return { fleet, hosts, syncHosts };
}

/** Those that have not changed keep their order. */
function sortedLike(before: readonly SessionState[], sessions: readonly SessionState[]): SessionState[] {
  const fresh = new Set(sessions);
  const kept = before.filter((state) => fresh.delete(state));
  return withInserted(kept, [...fresh]);
}
