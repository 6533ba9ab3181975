import type { Pane, Probe, Process } from '../../machine/processes/probe.ts';
import type { PaneLink } from '../../session/presence.ts';
import { ancestors } from './family.ts';

/** The pane on the process's terminal, or else on an ancestor's: an editor or `script` puts a terminal between them. */
export async function paneOf(process: Process, probe: Probe): Promise<Pane | undefined> {
  const line = [process, ...ancestors(process, (await probe.processes()) ?? [])];
  const terminals = line.flatMap(({ tty }) => tty ?? []);
  if (terminals.length === 0) return undefined;
  const panes = await probe.panes();
  return terminals.flatMap((tty) => panes.filter((pane) => pane.tty === tty))[0];
}

export function linkTo(pane: Pane | undefined): PaneLink | undefined {
  return pane && { socket: pane.socket, id: pane.id, address: pane.address, windowName: pane.windowName };
}
