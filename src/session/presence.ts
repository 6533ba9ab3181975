import type { Action } from './events.ts';

/** What an adapter has found out about a session beyond its transcript. It states evidence, never a state. */
export interface Presence {
  /**
   * Who has the session open: a person's `terminal`; a process with no view of it (`background`: a daemon, a headless
   * run); provably `nobody`; or `unknown`, where the agent would have left no mark.
   */
  holder: 'terminal' | 'background' | 'nobody' | 'unknown';
  /** How that is known, as a clause in lower case: "no process holds its lock". */
  because: string;
  /** An answer that would settle who holds it is on its way, so no state is certain until it comes. */
  isPending?: boolean;
  /** When the holder took the session. A turn whose records are all older died with an earlier process. */
  heldSince?: number;
  pid?: number;
  pane?: PaneLink;
  /** The command that shows a `background` session in a terminal, while it goes on running. */
  attach?: string[];
  /** With `nobody`, a `resting` one says that the agent left its open turn on purpose, and did not crash. */
  signal?: Signal;
}

export interface PaneLink {
  socket: string;
  id: string;
  address: string;
  windowName: string;
}

/** The adapter's best evidence of what the agent is doing now. With none, the transcript decides. */
export interface Signal {
  /** `resting` is no turn under way; the transcript says whether the last one failed. */
  activity: 'working' | 'blocked' | 'resting' | 'failed';
  /** A clause in lower case: "its pane's title asks for action". It never holds transcript text. */
  because: string;
  /** When the evidence arose, if it says. A turn that opened or closed after that overrules it. */
  at?: number;
  /** The evidence leans this way but cannot decide. */
  doubtful?: boolean;
  /** The open call that asks or runs. By default: a waiting subagent's, else the oldest that has not started. */
  callId?: string;
  /** No call runs, though the transcript may not have its result yet. */
  thinking?: boolean;
  /** No turn is under way, but a command that one started still runs. */
  backgroundShell?: boolean;
  /** What is asked, where the transcript holds no such call. */
  action?: Action;
  /** The words of a dialog that is no call ("trust this folder"), or of a failure. */
  message?: string;
}
