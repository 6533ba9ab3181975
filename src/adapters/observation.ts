import type { Inspector } from '../machine/processes/inspector.ts';
import type { FileInfo, Machine } from '../machine/source/source.ts';
import type { Meta, Todo } from '../session/events.ts';
import type { Presence } from '../session/presence.ts';
import type { Session, Usage } from '../session/session.ts';
import type { SideFiles } from '../store/side-files.ts';

/** One agent home, as `observe` sees it. */
export interface ObserveContext<State = unknown> {
  home: string;
  machine: Machine;
  /** The host's clock. */
  now: number;
  /** The sessions being followed: the recent ones, those that `observe` last said are open, and their relatives. */
  sessions: ReadonlyMap<string, FollowedSession<State>>;
  /** The ids of a session's direct subagents. */
  childrenOf: (id: string) => readonly string[];
  /** Every transcript in the home, followed or not, by session id. */
  transcripts: ReadonlyMap<string, { file: FileInfo; parent?: string }>;
  files: SideFiles;
  inspector: Inspector;
  /** Where fleetwatch's hooks write on this host. */
  hooksFolder: string;
}

/** All that `sideFacts` may look at, besides its session. */
export type SideContext = Pick<ObserveContext, 'home' | 'files' | 'hooksFolder'>;

export interface FollowedSession<State = unknown> {
  /** As its store gave it. */
  id: string;
  file: FileInfo;
  session: Readonly<Session>;
  state: Readonly<State>;
}

export interface Observation {
  /**
   * By session id. An id that is not followed yet gets followed, or, with no transcript, a row of its own. A subagent
   * that is left out shares its parent's holder.
   */
  sessions: Map<string, SessionObservation>;
  /** What holds for each session that is left out. */
  others: Presence;
  /** Some session's state could change with no file written and no process started or ended, so look again soon. */
  unsettled?: boolean;
  /** When silence alone will change some session's state, on the host's clock. */
  recheckAt?: number;
}

export interface SessionObservation {
  presence?: Presence;
  /** What the side files know. It overrules the transcript. */
  facts?: SideFacts;
  /** The file is no session, such as an empty one that a resume left behind. */
  hidden?: boolean;
}

export interface SideFacts extends Meta {
  todos?: Todo[];
  lastPrompt?: string;
  /** How long calls ran, less any wait for approval. */
  runs?: readonly { id: string; ms: number }[];
  contextTokens?: number;
  limits?: Usage['limits'];
  tokensByModel?: Usage['byModel'];
  /** Its parent's transcript reports this subagent's requests too, so a sum over time must leave them out here. */
  isCountedByParent?: boolean;
}
