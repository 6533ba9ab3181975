import type { Fleet } from '../../fleet/fleet.ts';
import type { HostSpec } from '../../fleet/options.ts';
import { logError } from '../../machine/log.ts';
import { onlyChanged, type SessionState } from '../../session/state.ts';
import { asNumber } from '../../store/json.ts';
import { readState, writeState } from '../../store/state-file.ts';
import { chunkedFilter } from '../../text/chunks.ts';
import { memoised } from '../../text/memo.ts';
import { type AwaySummary, type FleetEvent, fleetEvents, openWaitOf, summariseAbsence } from './events.ts';
import { Reboots } from './reboots.ts';
import { firstVisit } from './visits.ts';

/** With the dashboard open, this long with no key counts as an absence. */
const ABSENCE_MS = 15 * 60_000;
/** The summary outlasts the first key by this long, since that key may come before it has been read. */
const READING_TIME_MS = 60_000;
const FIRST_SAVE_MS = 1000;
/** A key is noted on disk at most this often, for a run that ends with no chance to say so. */
const SAVE_EVERY_MS = 60_000;
const MAX_WATCHED_WAITS = 500;

/** What happened while the user was not looking. Its functions need no `this`. */
export interface Away {
  /** The user has pressed a key. */
  noteKey: () => void;
  /** While the user is away or just back, what has happened since they left. */
  summary: () => AwaySummary | undefined;
  /** When the latest absence began. */
  leftAt: () => number | undefined;
  dismiss: () => void;
  /** Oldest first. */
  events: () => readonly FleetEvent[];
  wasCutOff: (state: SessionState) => boolean;
  subscribe: (listener: () => void) => () => void;
  close: () => void;
}

interface AwayOptions {
  fleet: Pick<Fleet, 'state' | 'subscribe'>;
  hosts: readonly HostSpec[];
  now: () => number;
  /** Both are absent to remember nothing. */
  visitsFile?: string;
  rebootsFile?: string;
}

export function openAway({ fleet, hosts, now, visitsFile, rebootsFile }: AwayOptions): Away {
  const reboots = new Reboots(rebootsFile);
  const listeners = new Set<() => void>();
  const connected = new Map<string, 'checking' | 'checked'>();
  const openWaits = new Map<string, FleetEvent>();
  let watchedWaits: readonly FleetEvent[] = [];
  const firstAt = firstVisit(visitsFile) ?? now();
  let [lastKeyAt, savedAt] = [now(), -Infinity];
  let leftAt = visitsFile === undefined ? undefined : asNumber(readState(visitsFile).lastAt);
  let showsUntil = Infinity;
  let expiryTimer: NodeJS.Timeout | undefined;

  function saveVisit(): void {
    savedAt = now();
    if (visitsFile) writeState(visitsFile, { firstAt, lastAt: savedAt });
  }

  function noteAbsence(): void {
    const isNewAbsence = now() - lastKeyAt >= ABSENCE_MS && (leftAt === undefined || showsUntil < Infinity);
    if (isNewAbsence) [leftAt, showsUntil] = [lastKeyAt, Infinity];
  }

  function noteWaits(sessions: readonly SessionState[]): void {
    for (const state of sessions) {
      const [before, wait] = [openWaits.get(state.key), openWaitOf(state)];
      if (before && before.at !== wait?.at)
        watchedWaits = [...watchedWaits, { ...before, until: now() }].slice(-MAX_WATCHED_WAITS);
      if (wait) openWaits.set(state.key, wait);
      else openWaits.delete(state.key);
    }
  }

  async function checkBoot({ name, source }: HostSpec): Promise<void> {
    connected.set(name, 'checking');
    await reboots
      .checkHost(name, source)
      .catch((error: unknown) => logError('boot time unknown', error, { host: name }));
    if (connected.has(name)) connected.set(name, 'checked');
    onFleetChange();
    for (const listener of listeners) listener();
  }

  const changed = onlyChanged();
  function onFleetChange(): void {
    const state = fleet.state();
    noteWaits(changed(state.sessions));
    for (const host of hosts) {
      if (state.hosts.find(({ name }) => name === host.name)?.link !== 'up') connected.delete(host.name);
      else if (!connected.has(host.name)) void checkBoot(host);
      else if (connected.get(host.name) === 'checked') reboots.noteOpen(host.name, state.sessions, now());
    }
    clearTimeout(expiryTimer);
    const waitMs = reboots.nextExpiry(now()) - now();
    if (waitMs < Infinity) expiryTimer = setTimeout(onFleetChange, waitMs).unref();
  }

  const cachedEvents = memoised((sessions: readonly SessionState[], waits: readonly FleetEvent[]) =>
    fleetEvents(sessions, waits).sort((a, b) => a.at - b.at),
  );
  // The summary is made for every frame of an absence, and most sessions have been quiet all through it.
  const activeSince = chunkedFilter(
    ({ lastActivity, verdict }: SessionState, since: number) => lastActivity > since || verdict.state === 'waiting',
  );
  const events = (): FleetEvent[] => cachedEvents(fleet.state().sessions, watchedWaits);
  const unsubscribe = fleet.subscribe(onFleetChange);
  onFleetChange();
  // Loading the code that writes would hold up the first frame.
  const firstSave = setTimeout(saveVisit, FIRST_SAVE_MS);

  return {
    events,
    wasCutOff: reboots.wasCutOff,
    leftAt: () => leftAt,
    noteKey() {
      noteAbsence();
      lastKeyAt = now();
      showsUntil = Math.min(showsUntil, lastKeyAt + READING_TIME_MS);
      if (lastKeyAt - savedAt >= SAVE_EVERY_MS) saveVisit();
    },
    summary() {
      noteAbsence();
      const since = leftAt;
      if (since === undefined || now() >= showsUntil) return undefined;
      const active = activeSince(fleet.state().sessions, since);
      const hasRebooted = reboots.hasRebootedSince(since) && fleet.state().sessions.some(reboots.wasCutOff);
      return summariseAbsence(fleetEvents(active, watchedWaits), since, now(), hasRebooted);
    },
    dismiss: () => void (showsUntil = now()),
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    close() {
      unsubscribe();
      clearTimeout(firstSave);
      onFleetChange();
      clearTimeout(expiryTimer);
      saveVisit();
    },
  };
}
