// What the user has chosen to do about each session, and how they want the list shown. Every run shares one file.
import { watchOwnFile } from '../../machine/own-files.ts';
import { needsAttention } from '../../session/concerns.ts';
import type { Concern, SessionState } from '../../session/state.ts';
import { asNumber, asObject, asObjects, asText } from '../../store/json.ts';
import { readState, writeState } from '../../store/state-file.ts';

/** A session after the user's choices. */
export interface Triaged {
  pinned?: boolean;
  /** It raises no notices, and `next` passes it by. */
  muted?: boolean;
  /** What it needs has been put off until then. */
  snoozedUntil?: number;
  errorDismissed?: boolean;
  /** The concerns that still call for the user, most serious first. */
  alarms: readonly Concern[];
  /** The lesser concerns that have not been dismissed. */
  marks: readonly Concern[];
}

export interface ListPreferences {
  byProject: boolean;
  /** The name of one of the view's filters. */
  filter?: string;
}

interface SessionChoices {
  key: string;
  changedAt: number;
  pinned?: boolean;
  muted?: boolean;
  /** A snooze and a dismissal cover only what had arisen by their time, so that nothing new is hidden. */
  snooze?: { from: number; until: number };
  /** By `error` or a concern's kind. */
  dismissedAt?: Partial<Record<string, number>>;
}

interface StoredTriage {
  /** When fleetwatch first ran. A crash from before that is history, and not news. */
  firstLookAt?: number;
  list: ListPreferences;
  sessions: ReadonlyMap<string, SessionChoices>;
}

const MAX_SESSIONS = 2000;
/** A crash is dated by its last record, which may be this much older than the crash itself. */
const CRASH_DATING_SLACK_MS = 15 * 60_000;
/** These concerns are dated anew by each edit or request, so a dismissal must also cover some time to come. */
const DISMISSAL_LASTS_MS: Partial<Record<string, number>> = { overlap: 60 * 60_000, context: 60 * 60_000 };

/** With no choices made. */
export const untriaged = ({ concerns, stale }: SessionState): Triaged => ({
  alarms: stale ? [] : concerns.filter(needsAttention),
  marks: stale ? [] : concerns.filter((concern) => !needsAttention(concern)),
});

export class Triage {
  /** Counts changes, for callers that keep what they have derived. */
  version = 0;
  readonly #file: string | undefined;
  readonly #now: () => number;
  readonly #listeners = new Set<() => void>();
  #stored: StoredTriage;

  /** With no `file`, nothing is remembered. */
  constructor(file: string | undefined, now: () => number) {
    this.#file = file;
    this.#now = now;
    this.#stored = read(file);
    if (this.#stored.firstLookAt === undefined) this.#change((stored) => ({ ...stored, firstLookAt: now() }));
  }

  get list(): ListPreferences {
    return this.#stored.list;
  }

  readonly of = (state: SessionState): Triaged => {
    const { pinned, muted, snooze, dismissedAt } = this.#stored.sessions.get(state.key) ?? {};
    const historyEnds = (this.#stored.firstLookAt ?? 0) - CRASH_DATING_SLACK_MS;
    const isDismissed = (kind: string, since: number): boolean =>
      since - (DISMISSAL_LASTS_MS[kind] ?? 0) <=
      (dismissedAt?.[kind] ?? (kind === 'crashed' ? historyEnds : -Infinity));
    const { alarms, marks } = untriaged({
      ...state,
      concerns: state.concerns.filter(({ kind, since }) => !isDismissed(kind, since)),
    });
    const isSnoozed = snooze && this.#now() < snooze.until && latestChange(state, alarms) <= snooze.from;
    const errorDismissed = state.verdict.state === 'error' && isDismissed('error', latestChange(state, []));
    return {
      pinned,
      muted,
      errorDismissed,
      marks,
      snoozedUntil: isSnoozed ? snooze.until : undefined,
      alarms: isSnoozed ? [] : alarms,
    };
  };

  toggle(state: SessionState, choice: 'pinned' | 'muted'): void {
    this.#choose([state], (choices) => ({ [choice]: !choices?.[choice] }));
  }

  /** With no length, it wakes the session. */
  snooze(state: SessionState, ms: number | undefined): void {
    this.#choose([state], () => ({
      snooze: ms ? { from: this.#covering(state), until: this.#now() + ms } : undefined,
    }));
  }

  /** Its error and its concerns stop calling, until they arise again. */
  dismiss(state: SessionState): void {
    const kinds = [...(state.verdict.state === 'error' ? ['error'] : []), ...state.concerns.map(({ kind }) => kind)];
    const dismissed = Object.fromEntries(kinds.map((kind) => [kind, this.#covering(state)]));
    this.#choose([state], (choices) => ({ dismissedAt: { ...choices?.dismissedAt, ...dismissed } }));
  }

  /** The user has looked at these. A crash is over and cannot get worse, so one look is enough. */
  noteLook(states: readonly SessionState[]): void {
    const crashed = states.filter((state) => this.of(state).alarms.some(({ kind }) => kind === 'crashed'));
    if (crashed.length > 0)
      this.#choose(crashed, (choices, state) => ({
        dismissedAt: { ...choices?.dismissedAt, crashed: this.#covering(state) },
      }));
  }

  /** Undoes a look, a dismissal and a snooze. */
  restore(state: SessionState): void {
    this.#choose([state], () => ({ snooze: undefined, dismissedAt: { crashed: 0 } }));
  }

  setList(change: Partial<ListPreferences>): void {
    this.#change((stored) => ({ ...stored, list: { ...stored.list, ...change } }));
  }

  /** Also fires for the choices that another process makes. */
  subscribe(listener: () => void): () => void {
    const file = this.#file;
    const unwatch = file === undefined ? undefined : watchOwnFile(file, () => this.#set(read(file)));
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
      unwatch?.();
    };
  }

  /** A time no earlier than anything that the session shows now, even if its records are dated in the future. */
  #covering(state: SessionState): number {
    return Math.max(this.#now(), latestChange(state, state.concerns));
  }

  #choose(
    states: readonly SessionState[],
    change: (choices: SessionChoices | undefined, state: SessionState) => Partial<SessionChoices>,
  ): void {
    this.#change((stored) => {
      const sessions = new Map(stored.sessions);
      for (const state of states) {
        const before = sessions.get(state.key);
        sessions.set(state.key, { ...before, ...change(before, state), key: state.key, changedAt: this.#now() });
      }
      return { ...stored, sessions };
    });
  }

  /** Another dashboard may have written since the last poll, so the change is made to the file as it is now. */
  #change(change: (stored: StoredTriage) => StoredTriage): void {
    const onDisk = read(this.#file);
    const stored = change(onDisk.firstLookAt === undefined ? this.#stored : onDisk);
    const sessions = [...stored.sessions.values()].sort((a, b) => b.changedAt - a.changedAt).slice(0, MAX_SESSIONS);
    if (this.#file) writeState(this.#file, { ...stored, sessions });
    this.#set(stored);
  }

  #set(stored: StoredTriage): void {
    this.#stored = { ...stored, firstLookAt: stored.firstLookAt ?? this.#stored.firstLookAt };
    this.version++;
    for (const listener of this.#listeners) listener();
  }
}

function latestChange({ verdict, lastActivity }: SessionState, concerns: readonly Concern[]): number {
  return Math.max(verdict.since ?? lastActivity, ...concerns.filter(needsAttention).map(({ since }) => since));
}

function read(file: string | undefined): StoredTriage {
  const stored = file ? readState(file) : {};
  const sessions = asObjects(stored.sessions).map((entry): SessionChoices => {
    const [from, until] = [asObject(entry.snooze).from, asObject(entry.snooze).until].map(asNumber);
    const dismissals = Object.entries(asObject(entry.dismissedAt)).map(([kind, at]) => [kind, asNumber(at)] as const);
    return {
      key: asText(entry.key) ?? '',
      changedAt: asNumber(entry.changedAt) ?? 0,
      pinned: entry.pinned === true,
      muted: entry.muted === true,
      snooze: from !== undefined && until !== undefined ? { from, until } : undefined,
      dismissedAt: Object.fromEntries(dismissals),
    };
  });
  const { byProject, filter } = asObject(stored.list);
  return {
    firstLookAt: asNumber(stored.firstLookAt),
    list: { byProject: byProject === true, filter: asText(filter) },
    sessions: new Map(sessions.map((choices) => [choices.key, choices])),
  };
}
