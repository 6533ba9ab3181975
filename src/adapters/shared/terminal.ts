import type { Process } from '../../machine/processes/inspector.ts';
import type { Pane } from '../../machine/terminals/terminal.ts';
import type { Agent } from './agents.ts';

const TIME_TO_START = 30_000;

/** A pane shows an agent's own title and screen only if no editor or other program stands between them. */
export function isDrawnBy(pane: Pane | undefined, process: Process): pane is Pane {
  return pane !== undefined && pane.tty === process.tty;
}

/** A trust or login prompt may yet appear, and nothing will be written when it does. */
export function isStarting({ process }: Agent, now: number): boolean {
  return now - process.startedAt < TIME_TO_START;
}
