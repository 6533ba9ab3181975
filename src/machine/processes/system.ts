import type { FileInfo } from '../source/source.ts';
import type { Process, ProcessDetails, ProcessTableId } from './inspector.ts';

/** What the inspector needs of an operating system. Only `table` remembers anything that a caller could notice. */
export interface System {
  /**
   * This user's processes now, or `undefined` where they cannot be seen. One that has not changed is the same object as
   * last time. Those in `watched` get the closest look. A hasty one may stop once it finds the same pids.
   */
  table(watched: ReadonlySet<Process>, isHasty: boolean): Promise<Table | undefined>;
  details(processes: readonly Process[]): Promise<(ProcessDetails | undefined)[]>;
  openFiles(processes: readonly Process[]): Promise<(string[] | undefined)[]>;
  lockHolders(files: readonly FileInfo[]): Promise<(number | undefined)[] | undefined>;
  processTableId(): Promise<ProcessTableId>;
}

export interface Table {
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
