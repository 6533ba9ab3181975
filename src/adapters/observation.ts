import type { Inspector } from '../machine/processes/inspector.ts';
import type { FileInfo, Machine } from '../machine/source/source.ts';
import type { Meta, Todo } from '../session/events.ts';
import type { Presence } from '../session/presence.ts';
import type { Session, Usage } from '../session/session.ts';
import type { Json } from '../store/json.ts';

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
  transcripts: ReadonlyMap<string, { file: FileInfo }>;
  files: SideFiles;
  inspector: Inspector;
  /** Where fleetwatch's hooks write on this host. */
  hooksFolder: string;
}

/** All that `sideFacts` may look at, besides its session. */
export type SideContext = Pick<ObserveContext, 'home' | 'files'>;

export interface FollowedSession<State = unknown> {
  /** As `identify` gave it. */
  id: string;
  file: FileInfo;
  session: Readonly<Session>;
  state: Readonly<State>;
}

/** The files beside the transcripts, by absolute path. Each answer is kept until its file changes. */
export interface SideFiles {
  /** The files directly inside one of the watched folders or below; `undefined` if there is no such folder. */
  inside(folder: string): readonly FileInfo[] | undefined;
  text(path: string): Promise<string | undefined>;
  /** While a rewritten file is torn, its last whole value. */
  json(path: string): Promise<unknown>;
  /** Folds an appended file of JSON lines, reading only new bytes. */
  fold<Value>(path: string, reducer: Reducer<Value>): Promise<Value | undefined>;
}

export interface Reducer<Value> {
  start(): Value;
  step(value: Value, record: Json): void;
  /** Begin this near the end of a long file. */
  lastBytes?: number;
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
  contextTokens?: number;
  tokensByModel?: Usage['byModel'];
}
