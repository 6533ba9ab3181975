import { realpathSync } from 'node:fs';
import { quoteArgv } from '../../../shell/quote.ts';
import { oneLine } from '../../../text/clean.ts';
import { canTouch } from '../../own-files.ts';
import { MAC_PACKAGE_PATH } from '../../source/source.ts';
import type { FocusRequest, PaneAddress } from '../terminal.ts';
import { runOnTerminal, type UserTerminal } from '../user-terminal.ts';
import { escapeFormat, SESSION_OPTION, type TmuxCommand, TmuxServer } from './server.ts';

type PaneHost = FocusRequest['host'];

/** The pane option in which a window that we opened names the other server that it is attached to. Each gets one window. */
const SERVER_OPTION = '@fleetwatch-server';
/** Without it, a window whose ssh fails would close before its message could be read. */
const HOLD_ON_FAILURE = '"$@" || { echo "fleetwatch: press Enter to close this window"; read -r line; }';

/** The variables that decide which program, engine or cluster a host's name leads to. None holds a secret, which `ps` would show. */
const CONNECTION_VARIABLE =
  /^(PATH|SSH_AUTH_SOCK|KUBECONFIG|DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY)|CONTAINER_(HOST|CONNECTION))$/;

/** Switches to a pane of the user's own server. Any other is attached to: in a window of that server, or else right here. */
export async function focusTmux(pane: PaneAddress, request: FocusRequest): Promise<boolean> {
  const { host, userTerminal, suspend } = request;
  const own = userTerminal.tmux;
  if (own && isOnServer(own, pane, host)) return switchTo(own, pane.id);
  if (own) return openWindow(own, pane, request);
  return runInPlace(attachCommand(pane, host), userTerminal, suspend);
}

/** Runs a shell's command line on the host, before the user: in a new window of their tmux, or else right here. */
export async function showCommand(line: string, { host, userTerminal, suspend }: FocusRequest): Promise<boolean> {
  const withPath = ['sh', '-c', `PATH=$PATH:${MAC_PACKAGE_PATH}; ${line}`];
  const command = host.transport?.interactive(quoteArgv(withPath, 'any')) ?? withPath;
  const own = userTerminal.tmux;
  if (!own) return runInPlace(command, userTerminal, suspend);
  const opened = await own.run(['new-window', '-n', escapeFormat(host.name), ...inWindow(command, userTerminal)]);
  return opened.status === 0;
}

/** The last words of a `new-window` or `respawn-pane`. A window starts from the server's environment, which may not be ours. */
function inWindow(command: readonly string[], { env }: UserTerminal): string[] {
  const variables = Object.keys(env).filter((name) => CONNECTION_VARIABLE.test(name));
  return [
    ...variables.flatMap((name) => ['-e', `${name}=${env[name]}`]),
    // An `--exec` command may depend on the folder, as `vagrant ssh` does.
    ...(env.PWD ? ['-c', escapeFormat(env.PWD)] : []),
    'sh',
    '-c',
    HOLD_ON_FAILURE,
    'sh',
    ...command,
  ];
}

async function runInPlace(
  command: readonly string[],
  userTerminal: UserTerminal,
  suspend: FocusRequest['suspend'],
): Promise<boolean> {
  let endedWell = false;
  await suspend(async () => void (endedWell = await runOnTerminal(command, userTerminal)));
  return endedWell;
}

export function isOnServer(own: TmuxServer, pane: PaneAddress, host: PaneHost): boolean {
  return !host.transport && realPath(pane.socket) === realPath(own.socket);
}

/** Whether the user is looking at the pane. */
export async function isInView(pane: PaneAddress, host: PaneHost, own: TmuxServer | undefined): Promise<boolean> {
  if (!(await isFocused(new TmuxServer(host.source, pane.socket), pane.id))) return false;
  if (!own || isOnServer(own, pane, host)) return true;
  // A window of ours stays attached there while the user is elsewhere.
  const window = await windowAttachedTo(own, pane, host);
  return window === undefined || isFocused(own, window);
}

async function isFocused(server: TmuxServer, pane: string): Promise<boolean> {
  return (await server.clients()).some((client) => client.focused && client.pane === pane);
}

function attachCommand({ socket, id }: PaneAddress, { source, transport }: PaneHost): string[] {
  const attach = new TmuxServer(source, socket).argv(['attach-session', '-t', id]);
  const line = quoteArgv(['sh', '-c', `PATH=$PATH:${MAC_PACKAGE_PATH}; exec "$@"`, 'sh', ...attach], 'any');
  return transport?.interactive(line) ?? attach;
}

/** It is one call of tmux, since a second would bring back a user who had moved on in between. */
async function switchTo(server: TmuxServer, pane: string): Promise<boolean> {
  const target = ['-t', pane];
  const { status, stdout } = await server.run(
    ['select-window', ...target],
    ['select-pane', ...target],
    ['display-message', '-p', 'selected'],
    ['switch-client', ...target],
  );
  return status === 0 || (stdout.includes('selected') && (await server.clients()).length === 0);
}

async function openWindow(own: TmuxServer, pane: PaneAddress, request: FocusRequest): Promise<boolean> {
  const { host, sessionKey, userTerminal } = request;
  const earlier = await windowAttachedTo(own, pane, host);
  const command = inWindow(attachCommand(pane, host), userTerminal);
  // Attaching afresh lands on the pane wherever the user has wandered since, and after the link has dropped.
  const { status, stdout } = await own.run(
    earlier
      ? ['respawn-pane', '-k', '-t', earlier, ...command]
      : ['new-window', '-d', '-P', '-F', '#{pane_id}', '-n', escapeFormat(host.name), ...command],
  );
  if (status !== 0) return false;
  const window = earlier ?? stdout.trim();
  const set = (option: string, value: string): TmuxCommand => ['set-option', '-p', '-t', window, option, value];
  await own.run(set(SERVER_OPTION, serverName(pane, host)), set(SESSION_OPTION, oneLine(sessionKey)));
  return switchTo(own, window);
}

/** The pane of ours that an earlier visit to that pane's server opened. */
async function windowAttachedTo(own: TmuxServer, pane: PaneAddress, host: PaneHost): Promise<string | undefined> {
  const { items } = await own.list(['list-panes', '-a'], ['pane_id', SERVER_OPTION]);
  return items.find(([, server]) => server === serverName(pane, host))?.[0];
}

function serverName({ socket }: PaneAddress, { name }: PaneHost): string {
  return oneLine(`${name}:${socket}`);
}

function realPath(path: string): string {
  try {
    return canTouch(path) ? realpathSync(path) : path;
  } catch {
    return path;
  }
}
