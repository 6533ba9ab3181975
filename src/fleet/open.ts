import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from './fleet.ts';
import { eventsAt, type Located, wholeEvents } from './history.ts';
import { Host } from './host.ts';
import type { FleetOptions } from './options.ts';
import { byUrgency } from './order.ts';
import type { FleetState, SessionState } from '../session/state.ts';

/** One complete look at every host. */
export async function loadFleet(options: FleetOptions): Promise<Fleet> {
  const { fleet, hosts } = assemble(options);
  await Promise.all(hosts.map((host) => host.load()));
  return fleet;
}

/** Follows every host until it is closed. No host waits for another. */
export function watchFleet(options: FleetOptions): Fleet {
  const { fleet, hosts } = assemble(options);
  for (const host of hosts) host.watch();
  return fleet;
}

function assemble(given: FleetOptions): { fleet: Fleet; hosts: Host[] } {
  const options = { ...given };
  const listeners = new Set<() => void>();
  const hosts = options.hosts.map((spec) => new Host(spec, options, publish));
  let state: FleetState = { sessions: [], hosts: hosts.map((host) => host.state) };

  function publish(): void {
    const sessions = hosts.flatMap((host) => host.sessions).sort(byUrgency);
    const hostStates = hosts.map((host) => host.state);
    const sameSessions =
      sessions.length === state.sessions.length && sessions.every((row, at) => row === state.sessions[at]);
    const sameHosts = isDeepStrictEqual(hostStates, state.hosts);
    if (sameSessions && sameHosts) return;
    state = { sessions: sameSessions ? state.sessions : sessions, hosts: sameHosts ? state.hosts : hostStates };
    for (const listener of listeners) listener();
  }

  const locate = (session: SessionState): Located | undefined =>
    hosts.find(({ spec }) => spec.name === session.host)?.scout?.locate(session.key);

  const fleet: Fleet = {
    state: () => state,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async settled() {
      await Promise.all(hosts.map((host) => host.settled()));
    },
    focus(key) {
      for (const host of hosts) host.backlog.focus(host.scout?.locate(key)?.follower);
    },
    setSince(since) {
      options.since = since;
      for (const host of hosts) host.reconsider();
    },
    refresh() {
      for (const host of hosts) host.refresh();
    },
    events: (session) => wholeEvents(locate(session)),
    eventsAt: (session, place) => eventsAt(locate(session), place),
    close() {
      listeners.clear();
      for (const host of hosts) host.close();
    },
  };
  return { fleet, hosts };
}
