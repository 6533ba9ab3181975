import type { Process } from '../../machine/processes/inspector.ts';

// A process table is not read in one instant, so a reused pid can make a loop: both walks visit a process once.

/** Children first, then their children. */
export function descendants(root: Process, processes: readonly Process[]): Process[] {
  const family = new Set([root]);
  for (const parent of family) {
    for (const process of processes) if (process.parentPid === parent.pid) family.add(process);
  }
  return [...family].slice(1);
}

/** The parent first. */
export function ancestors(start: Process, processes: readonly Process[]): Process[] {
  const line = new Set([start]);
  for (const child of line) {
    const parent = processes.find(({ pid }) => pid === child.parentPid);
    if (parent) line.add(parent);
  }
  return [...line].slice(1);
}
