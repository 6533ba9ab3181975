import type { FileInfo } from '../source/source.ts';

/**
 * A host's processes, locks and panes. Asking is cheap: an answer is fetched on first use, shared by all adapters,
 * and kept until a `refresh` finds that it may have changed.
 */
export interface Probe {
  /** This user's live processes, oldest first; `undefined` where they cannot be seen. */
  processes(): Promise<Process[] | undefined>;
  /** A process that has gone or cannot be inspected is left out. */
  details(processes: readonly Process[]): Promise<Map<number, ProcessDetails>>;
  /** The paths that each process has open. */
  openFiles(processes: readonly Process[]): Promise<Map<number, string[]>>;
  /** The pid that holds each file's lock, by path, found without touching the lock; `undefined` if locks are hidden. */
  lockHolders(files: readonly FileInfo[]): Promise<Map<string, number> | undefined>;
  /** The panes of all this user's tmux servers. It spawns, so ask only when some agent is alive. */
  panes(): Promise<Pane[]>;
  /** What a pane shows now: the last resort, for a session in doubt. */
  paneText(pane: Pane): Promise<string | undefined>;
  /** Which process table this is. A pid that a file names means nothing here if it is from another. */
  whereabouts(): Promise<Whereabouts>;
  /**
   * Looks again at the process table, and resolves to whether it differs. The answers that can change unseen (locks, open
   * files, panes and their text) are forgotten with `'all'`, or when the difference touches a terminal, a process that
   * was asked about, or one of its descendants. With `'pids'`, a zombie or an `exec` may be left for a later look.
   */
  refresh(scope: Scope): Promise<boolean>;
}

export type Scope = 'pids' | 'processes' | 'all';

export interface Process {
  pid: number;
  parentPid: number;
  argv: string[];
  /** Epoch ms. */
  startedAt: number;
  /** Field 22 of `/proc/<pid>/stat`, on Linux. */
  startTicks?: string;
  /** Its controlling terminal, such as `/dev/pts/3`. */
  tty?: string;
}

export interface ProcessDetails {
  cwd: string | undefined;
  env: Readonly<Record<string, string | undefined>>;
}

/** Known only on Linux. */
export interface Whereabouts {
  machineId?: string;
  /** Such as `pid:[4026531836]`. */
  pidNamespace?: string;
}

export interface Pane {
  /** The tmux server's socket. */
  socket: string;
  /** Such as `%3`. */
  id: string;
  /** Such as `pay:2.1`. */
  address: string;
  windowName: string;
  tty: string;
  title: string;
  /** The values of the pane options that the probe was told to read. */
  options: Readonly<Record<string, string>>;
}
