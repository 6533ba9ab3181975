import type { SessionEvent } from '../session/events.ts';
import type { Machine, Source } from '../machine/source/source.ts';
import type { Json } from '../store/json.ts';
import type { Demo } from './demo.ts';
import type { FollowedSession, Observation, ObserveContext, SessionObservation, SideContext } from './observation.ts';

/** All that fleetwatch knows of one vendor. `State` is plain JSON data, since checkpoints hold it. */
export interface Adapter<State = unknown> {
  /** The name in flags and JSON, and of the vendor's command. */
  vendor: string;
  /** The variable that moves the agent's home. */
  homeVariable: string;
  /** The agent's home, for a user or a process with this `HOME` and environment. */
  home(user: Pick<Machine, 'home' | 'env'>): string;
  /** The folders below the home that are walked and watched, the one with the transcripts first. */
  folders: readonly string[];
  /** Names the transcript at this home-relative path; `undefined` for any other file. */
  identify(path: string): TranscriptName | undefined;
  /** Whether the first record of a file that the user named is this vendor's. */
  recognises(record: Json): boolean;
  /** The state in which a transcript's first record is read. It may look at the files around it. */
  open(transcript: { id: string; path: string }, source: Source): State | Promise<State>;
  /** Turns one record into events, changing `state` in place. It may meet any JSON object, and may start in mid-file. */
  read(record: Json, state: State): SessionEvent[];
  /** Whether a line that opens so gives no events and leaves the state alone, so that it need not be parsed. */
  skips?(opening: string): boolean;
  /** A record's id and time, for a vendor whose forks can copy records and leave no other sign of it. */
  markOf?(record: Json): { id: string; at: number | undefined } | undefined;
  /** What the files beside a transcript add to it. `observe` overrules this. */
  sideFacts?(
    session: FollowedSession<State>,
    context: SideContext,
  ): SessionObservation | undefined | Promise<SessionObservation | undefined>;
  /** Says which sessions are open, and what each is doing. Make it with `observeWith`. It runs after every change. */
  observe(context: ObserveContext<State>): Promise<Observation>;
  /** The tmux pane options that `observe` wants in `Pane.options`. */
  paneOptions?: readonly string[];
  /** The command that reopens a session, run in its folder. */
  resume?(id: string): string[];
  /** Reads the event stream that the agent prints when a script runs it. */
  headless?: () => Promise<RecordReader>;
  /** Plays its part in `--demo`. */
  demo?: () => Promise<Demo>;
  /** Where `fleetwatch hooks` installs the hooks that `observe` can read. */
  hooks?: HookSettings;
}

export interface HookSettings {
  /** Below the home, a file of the shape `{"hooks": {"<event>": [{"hooks": [{"type": "command", …}]}]}}`. */
  file: string;
  events: readonly string[];
  /** What the user must still do once they are installed. */
  notice: string;
}

export type RecordReader<State = unknown> = Pick<Adapter<State>, 'recognises' | 'open' | 'read' | 'skips' | 'markOf'>;

export interface TranscriptName {
  /** The session's id. */
  id: string;
  /** What a `base` event calls this file, if not `id`. */
  name?: string;
  /** Of several files with one id, the one that sorts last by this is the session's. */
  rank?: string;
  /** The parent's id, where the path shows that this is a subagent. */
  parent?: string;
  /** One JSON document, rewritten whole, rather than appended lines. */
  rewritten?: boolean;
}
