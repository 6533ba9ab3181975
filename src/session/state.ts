import { chunked } from '../text/chunks.ts';
import type { Presence } from './presence.ts';
import type { Session } from './session.ts';
import type { Verdict } from './verdict.ts';
import type { Checkout } from '../machine/projects.ts';
import type { OutageCause } from '../machine/source/source.ts';
import type { TransportDescription } from '../machine/transports/transport.ts';

/** One session, as everything above the fleet sees it. It is a snapshot: nothing in it ever changes. */
export interface SessionState {
  /** Unique across hosts, vendors and homes. */
  key: string;
  id: string;
  vendor: string;
  /** `local`, or the host's name. */
  host: string;
  /** The agent home that it lives in. */
  home: string;
  project: string;
  /** Absent outside a git repository. */
  checkout?: Checkout;
  transcript?: string;
  /** Its text is untrusted, and its times are on the host's clock: subtract `clockOffset`. */
  session: Readonly<Session>;
  clockOffset: number;
  presence: Presence;
  /** `since` is on our clock. */
  verdict: Verdict;
  /** Most serious first. A subagent's count as its parent's, and it has none of its own. */
  concerns: readonly Concern[];
  /** On our clock. */
  lastActivity: number;
  subagents: readonly SessionState[];
  /** False while only the head and tail have been read. */
  complete: boolean;
  /** Its host is out of reach, and this is how it was last seen. */
  stale: boolean;
}

export interface Concern {
  kind: 'crashed' | 'looping' | 'stalled' | 'overlap' | 'context' | 'failing' | 'question';
  /** A short phrase, or the question itself. It may quote the transcript. */
  text: string;
  /** When it arose, on our clock. */
  since: number;
}

export interface FleetState {
  /** Top-level sessions, most urgent first. */
  sessions: readonly SessionState[];
  hosts: readonly HostState[];
}

export interface HostState {
  name: string;
  /** Absent for this machine. */
  transport?: TransportDescription;
  /** `connecting` lasts until the host's first rows are in. */
  link: 'connecting' | 'up' | 'down';
  outage?: Outage;
  /** The user's home folder there. */
  userHome?: string;
  homes: readonly HomeState[];
  pollingBecause?: string;
}

export interface Outage {
  reason: OutageCause;
  message: string;
  detail: string;
  since: number;
  tries: number;
  /** Absent when only the user can ask for another try. */
  nextTryAt?: number;
}

export interface HomeState {
  vendor: string;
  home: string;
  /** Where transcripts are looked for. */
  folder: string;
  exists: boolean;
  /** How many transcripts are there, and how many of them are too old to show. */
  transcripts: number;
  older: number;
  /** What is wrong with its store, with one of its folders, or with looking at its processes. */
  warning?: string;
}

/** The session or subagent with this key. */
export function findByKey(states: readonly SessionState[], key: string): SessionState | undefined {
  for (const state of states) {
    const found = state.key === key ? state : findByKey(state.subagents, key);
    if (found) return found;
  }
  return undefined;
}

export function withSubagents(states: readonly SessionState[]): SessionState[] {
  const all: SessionState[] = [];
  for (const state of states) {
    all.push(state);
    if (state.subagents.length > 0) for (const subagent of withSubagents(state.subagents)) all.push(subagent);
  }
  return all;
}

/** Makes a function that gives, of each list of snapshots, those that it has not been given before. */
export function onlyChanged(): (states: readonly SessionState[]) => SessionState[] {
  const given = new WeakSet<object>();
  const isFresh = (item: object): unknown => !given.has(item) && given.add(item);
  const inChunks = chunked((chunk: readonly SessionState[]) => [chunk]);
  return (states) => inChunks(states).filter(isFresh).flat().filter(isFresh);
}

/** What keeps some of a host's sessions from being shown, or shown right. */
export function warningsOf({ name, homes }: Pick<HostState, 'name' | 'homes'>): string[] {
  return homes.flatMap(({ vendor, warning }) => (warning ? [`${vendor} on ${name}: ${warning}`] : []));
}
