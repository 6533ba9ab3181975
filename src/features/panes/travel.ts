import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import type { PaneLink } from '../../session/presence.ts';
import { MAC_PACKAGES } from '../../machine/source/remote/run.ts';
import { ask, clientsOf, list, type Server, SERVER_OPTION, SESSION_OPTION } from './server.ts';
import type { Terminal } from './terminal.ts';
import { commandLine, literal, overSsh, tmux } from './words.ts';

/** Without it, a window whose ssh fails would close before its message could be read. */
const HOLD_ON_FAILURE = '"$@" || { echo "fleetwatch: press Enter to close this window"; read -r line; }';

/** The command that turns a terminal into a view of the pane. */
export function attachCommand({ socket, id }: PaneLink, sshTarget: string | undefined): string[] {
  const attach = tmux(socket, ['attach-session', '-t', id]);
  if (sshTarget === undefined) return attach;
  return overSsh(sshTarget, commandLine(['sh', '-c', `PATH=$PATH:${MAC_PACKAGES}; exec "$@"`, 'sh', ...attach]));
}

/** Runs a command on this process's terminal, and resolves to whether it ended well. */
export async function attachHere(
  [program = '', ...words]: readonly string[],
  { env, stopReading }: Terminal,
): Promise<boolean> {
  // Node goes on reading after its last listener has left, and would take keys from tmux. It can be stopped a tick later.
  await setImmediate();
  stopReading?.();
  const [status]: unknown[] = await once(spawn(program, words, { env, stdio: 'inherit' }), 'exit').catch(() => []);
  return status === 0;
}

/** Shows a pane of the server that we run under, and resolves to whether it could. */
export async function switchTo(server: Server, pane: string): Promise<boolean> {
  const selected = await ask(server, ['select-window', '-t', pane], ['select-pane', '-t', pane]);
  if (selected.status !== 0) return false;
  const switched = await ask(server, ['switch-client', '-t', pane]);
  return switched.status === 0 || (await clientsOf(server)).length === 0;
}

interface Visit {
  /** Tells one far server from another: each gets one window. */
  farServer: string;
  windowName: string;
  sessionKey: string;
  attach: readonly string[];
}

/** The pane that an earlier visit to the far server opened. */
export async function paneAttachedTo(server: Server, farServer: string): Promise<string | undefined> {
  const panes = await list(server, ['list-panes', '-a'], ['pane_id', SERVER_OPTION]);
  return panes.find(([, attachedTo]) => attachedTo === farServer)?.[0];
}

/** Shows a pane of another server in a window of ours. */
export async function openWindow(
  server: Server,
  { farServer, windowName, sessionKey, attach }: Visit,
): Promise<boolean> {
  const earlier = await paneAttachedTo(server, farServer);
  const command = ['sh', '-c', HOLD_ON_FAILURE, 'sh', ...attach];
  // Attaching afresh lands on the pane wherever the user has wandered since, and after the link has dropped.
  const { status, stdout } = await ask(
    server,
    earlier
      ? ['respawn-pane', '-k', '-t', earlier, ...command]
      : ['new-window', '-d', '-P', '-F', '#{pane_id}', '-n', literal(windowName), ...command],
  );
  if (status !== 0) return false;
  const pane = earlier ?? stdout.trim();
  const set = (option: string, value: string): string[] => ['set-option', '-p', '-t', pane, option, value];
  await ask(server, set(SERVER_OPTION, farServer), set(SESSION_OPTION, sessionKey));
  return switchTo(server, pane);
}
