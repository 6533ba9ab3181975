import type { FileInfo } from '../source/source.ts';

export interface Process {
  pid: number;
  parentPid: number;
  argv: string[];
  /** On macOS the arguments come joined by spaces, so one that held a space may be several here. */
  isArgvGuessed?: boolean;
  /** Epoch ms. */
  startedAt: number;
  /** Field 22 of `/proc/<pid>/stat`, on Linux. */
  startTicks?: string;
  /** Its controlling terminal, such as `/dev/pts/3`. */
  tty?: string;
}

export interface ProcessDetails {
  cwd: string | undefined;
  /** The system has yet to say, so `cwd` is at best what the environment says. */
  isCwdGuessed?: boolean;
  env: Readonly<Record<string, string | undefined>>;
}

/** Known only on Linux. */
export interface ProcessTableId {
  machineId?: string;
  /** Such as `pid:[4026531836]`. */
  pidNamespace?: string;
}

export type RefreshScope = 'pids' | 'processes' | 'all';

/** macOS can only be asked what given processes have open, and that costs too much to ask again without a reason. */
export interface LockQuestion {
  /** The processes that may hold the locks. */
  suspects: readonly Process[];
  /** Differs whenever they may have opened other files. */
  sign: string;
}

/** What the inspector needs of an operating system. Only `table` remembers anything that a caller could notice. */
export interface OperatingSystem {
  /**
   * This user's processes now, or `undefined` where they cannot be seen. One that has not changed is the same object as
   * last time. Those in `watched` are checked every time. A narrower `scope` lets it do less.
   */
  table(
    watched: ReadonlySet<Process>,
    scope: RefreshScope,
    isChangeExpected: boolean,
  ): Promise<ProcessTable | undefined>;
  details(processes: readonly Process[]): Promise<(ProcessDetails | undefined)[]>;
  /** Their folders alone, where that is cheap enough to ask again and again. */
  folders?(processes: readonly Process[]): Promise<(string | undefined)[]>;
  openFiles(processes: readonly Process[], sign: string): Promise<(string[] | undefined)[]>;
  lockHolders(files: readonly FileInfo[], question: LockQuestion): Promise<(number | undefined)[] | undefined>;
  processTableId(): Promise<ProcessTableId>;
  /** Whether something that it could not say in time is known by now. */
  hasLateAnswers?(): boolean;
}

export interface ProcessTable {
  processes: ReadonlyMap<number, Process>;
  /** The pids that may be the inspector's own commands, or the ones that carry its calls over SSH. */
  helpers: ReadonlySet<number>;
}

/** `NAME=value` entries as an object that inherits nothing. As in `getenv`, the first of a name counts. */
export function environment(entries: readonly string[]): ProcessDetails['env'] {
  const env = Object.create(null) as Record<string, string>;
  for (const entry of entries) {
    const equals = entry.indexOf('=');
    if (equals > 0) env[entry.slice(0, equals)] ??= entry.slice(equals + 1);
  }
  return env;
}

/** The process, then its parent, and so on. */
export function withAncestors(process: Process, processes: ReadonlyMap<number, Process>): Process[] {
  // A set, since a reused pid can make a loop of parents.
  const line = new Set([process]);
  for (const { parentPid } of line) line.add(processes.get(parentPid) ?? process);
  return [...line];
}
