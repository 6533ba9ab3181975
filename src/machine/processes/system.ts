import type { FileInfo } from '../source/source.ts';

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
export interface ProcessTableId {
  machineId?: string;
  /** Such as `pid:[4026531836]`. */
  pidNamespace?: string;
}

/** What the inspector needs of an operating system. Only `table` remembers anything that a caller could notice. */
export interface OperatingSystem {
  /**
   * This user's processes now, or `undefined` where they cannot be seen. One that has not changed is the same object as
   * last time. Those in `watched` are checked every time. With `pidsOnly` it may stop on finding the same pids.
   */
  table(watched: ReadonlySet<Process>, pidsOnly: boolean): Promise<ProcessTable | undefined>;
  details(processes: readonly Process[]): Promise<(ProcessDetails | undefined)[]>;
  openFiles(processes: readonly Process[]): Promise<(string[] | undefined)[]>;
  lockHolders(files: readonly FileInfo[]): Promise<(number | undefined)[] | undefined>;
  processTableId(): Promise<ProcessTableId>;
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
