import type { Process } from './inspector.ts';
import type { Table } from './system.ts';

export interface Changes {
  ended: Process[];
  /** A process other than the inspector's own helpers started or ended. */
  any: boolean;
  /** One of those was watched, worked for a watched one, or opened or closed a terminal. */
  relevant: boolean;
}

/** A process that runs another program counts as one that ended and one that started. */
export function compare(before: Table | undefined, after: Table | undefined, watched: ReadonlySet<Process>): Changes {
  if (before === after) return { ended: [], any: false, relevant: false };
  if (!before || !after) return { ended: [...(before?.processes.values() ?? [])], any: true, relevant: true };

  const ended = missingFrom(after, before);
  const changes = [
    ...ended.map((process) => ({ process, table: before })),
    ...missingFrom(before, after).map((process) => ({ process, table: after })),
  ].filter(({ process, table }) => watched.has(process) || !table.helpers.has(process.pid));
  const relevant = changes.some(
    ({ process, table }) => opensTerminal(process, table) || lineage(process, table).some((kin) => watched.has(kin)),
  );
  return { ended, any: changes.length > 0, relevant };
}

function missingFrom(other: Table, table: Table): Process[] {
  return [...table.processes.values()].filter((process) => other.processes.get(process.pid) !== process);
}

function opensTerminal({ tty, parentPid }: Process, { processes }: Table): boolean {
  return tty !== undefined && processes.get(parentPid)?.tty !== tty;
}

function lineage(process: Process, { processes }: Table): Process[] {
  // A set, since a reused pid can make a loop of parents.
  const line = new Set([process]);
  for (const { parentPid } of line) line.add(processes.get(parentPid) ?? process);
  return [...line];
}
