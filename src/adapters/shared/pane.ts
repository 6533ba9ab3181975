import type { Inspector, Process } from '../../machine/processes/inspector.ts';
import type { Pane } from '../../machine/terminals/terminal.ts';
import type { PaneLink } from '../../session/presence.ts';
import { ancestors } from './family.ts';

/** The pane on the process's terminal, or else on an ancestor's: an editor or `script` puts a terminal between them. */
export async function paneOf(process: Process, inspector: Inspector): Promise<Pane | undefined> {
  const line = [process, ...ancestors(process, (await inspector.processes()) ?? [])];
  const terminals = line.flatMap(({ tty }) => tty ?? []);
  if (terminals.length === 0) return undefined;
  const panes = await inspector.panes();
  return terminals.flatMap((tty) => panes.filter((pane) => pane.tty === tty))[0];
}

export function linkTo(pane: Pane | undefined): PaneLink | undefined {
  return pane && { socket: pane.socket, id: pane.id, address: pane.address, windowName: pane.windowName };
}
