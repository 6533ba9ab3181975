import type { FileInfo } from '../source/source.ts';
import type { PaneView } from '../terminals/app-panes.ts';
import type { Pane } from '../terminals/terminal.ts';
import type { LockQuestion, Process, ProcessDetails, ProcessTableId, RefreshScope } from './system.ts';

export type { Process, ProcessDetails };

/**
 * A host's processes, locks and panes. Asking is cheap: an answer is fetched on first use, shared by all adapters,
 * and kept until a `refresh` finds that it may have changed.
 */
export interface Inspector {
  /** This user's live processes, oldest first; `undefined` where they cannot be seen. */
  processes(): Promise<Process[] | undefined>;
  /** A process that has gone or cannot be inspected is left out. */
  details(processes: readonly Process[]): Promise<Map<number, ProcessDetails>>;
  /** The paths that each process has open. `sign` differs whenever they may have opened others. */
  openFiles(processes: readonly Process[], sign?: string): Promise<Map<number, string[]>>;
  /** The pid that holds each file's lock, by path, found without touching the lock; `undefined` if locks are hidden. */
  lockHolders(files: readonly FileInfo[], question?: LockQuestion): Promise<Map<string, number> | undefined>;
  /** The panes of all this user's tmux servers. It spawns, so ask only when some agent is alive. */
  panes(): Promise<Pane[]>;
  /** The sockets of the tmux servers that `panes` left out, since they did not answer. */
  silentServers(): string[];
  /** What a pane shows now: the last resort, for a session in doubt. */
  paneText(pane: Pane): Promise<string | undefined>;
  /** An agent's own pane in another terminal: dearer still. `sign` is whatever else is known of the agent. */
  paneOutsideTmux(agent: Process, sign: string): Promise<PaneView | undefined>;
  /** Says whether, for this asker, a process may start at any moment and matter. Where scans are dear, they are then not skipped. */
  expectProcesses(asker: string, isExpected: boolean): void;
  /** Which process table this is. A pid that a file names means nothing here if it is from another. */
  processTableId(): Promise<ProcessTableId>;
  /**
   * Scans the process table again, and resolves to whether it differs. The answers that can change unseen (locks, open
   * files, panes and their text) are forgotten with `'all'`, or when the difference touches a terminal, a process that
   * was asked about, or one of its descendants. With `'pids'`, a zombie, an `exec` or a process that has
   * nothing to do with an agent may be left for a later scan.
   */
  refresh(scope: RefreshScope): Promise<boolean>;
}
