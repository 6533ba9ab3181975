import type { Machine } from '../machine/source/source.ts';
import type { RecordReader } from '../session/transcript/events.ts';
import type { OpenStore } from '../store/store.ts';
import type { Answering } from './answering.ts';
import type { Demo } from './demo.ts';
import type { FollowedSession, Observation, ObserveContext, SessionObservation, SideContext } from './observation.ts';

/** All that fleetwatch knows of one vendor. */
export interface Adapter<State = unknown> extends RecordReader<State> {
  /** The name in flags and JSON, and of the vendor's command. */
  vendor: string;
  /** The variable that moves the agent's home. */
  homeVariable: string;
  /** The agent's home, for a user or a process with this `HOME` and environment. */
  home(user: Pick<Machine, 'home' | 'env'>): string;
  /** Where another variable has moved the first of `folders` to. A relative path is taken from the home. */
  movedTo?(env: Machine['env']): string | undefined;
  /** On a Mac, further homes below the user's, such as a desktop app's. A name in one may end in `*`. */
  macHomes?: readonly string[];
  /** The folders or single files below the home that are walked and watched, the one with the transcripts first. */
  folders: readonly string[];
  /** Where its sessions are kept: `fileStore(…)` for a file each. */
  store: OpenStore;
  /** What side files add to a transcript. It runs when the session or a file that it asked for changes. `observe` overrules it. */
  sideFacts?(
    session: FollowedSession<State>,
    context: SideContext,
  ): SessionObservation | undefined | Promise<SessionObservation | undefined>;
  /** Says which sessions are open, and what each is doing. Make it with `observeWith`. It runs after every change. */
  observe(context: ObserveContext<State>): Promise<Observation>;
  /**
   * Matches somewhere in each record that can end a turn or ask something. Where this is given, a busy session's other
   * records are left unread until the next poll. A needless match costs only a read.
   */
  urgentRecords?: RegExp;
  /** The tmux pane options that `observe` wants in `Pane.options`. */
  paneOptions?: readonly string[];
  /** The command that reopens a session, run in its folder. */
  resume?(id: string): string[];
  /** Reads the event stream that the agent prints when a script runs it. */
  headless?: () => Promise<RecordReader>;
  /** Plays its part in `--demo`. */
  demo?: () => Promise<Demo>;
  /** Where `fleetwatch hooks` installs the hooks that `observe` or `answering` can read. */
  hooks?: HookSettings;
  /** Lists its requests and answers them, through a channel that ties each answer to one request. */
  answering?: () => Promise<Answering>;
}

export interface HookSettings {
  /** Below the home, a file of the shape `{"hooks": {"<event>": [{"hooks": [{"type": "command", …}]}]}}`. */
  file: string;
  events: readonly string[];
  /** The `sh` script that each runs, with the folder for its files as `$1`. By default, one that saves the payload there. */
  script?: string;
  timeoutSeconds?: number;
  /** They can act on the agent, so `fleetwatch hooks` leaves them alone unless it is given the vendor's name. */
  onlyByName?: boolean;
  /** Ends the sentence "They are optional, and …". */
  purpose: string;
  /** What the user must still do once they are installed. */
  notice: string;
}
