import type { HostSpec } from '../../fleet/options.ts';
import type { FocusRequest } from '../../machine/terminals/terminal.ts';
import { focusTmux } from '../../machine/terminals/tmux/focus.ts';
import { escapeFormat, TmuxServer } from '../../machine/terminals/tmux/server.ts';
import type { FleetState, SessionState } from '../../session/state.ts';
import { quoteArgv } from '../../shell/quote.ts';
import { oneLine } from '../../text/clean.ts';
import { repositoryOf } from './repository.ts';

export type Reopening =
  { kind: 'resumed' } | { kind: 'folder-gone'; repository: string } | { kind: 'refused'; message: string };

// Its arguments are the folder, the agent's program, the whole command as one line, and then its words. A tmux that was
// started over ssh has a bare PATH, so a program that is not on it is left to the user's login shell. The window stays
// open after a failure, so that the agent's message can be read.
const RUN_AGENT = `cd "$1" && { program=$2 line=$3; shift 3
if command -v "$program" >/dev/null; then "$@"; else "\${SHELL:-sh}" -lic "$line"; fi; } ||
{ echo "fleetwatch: press Enter to close this window"; read -r line; }`;

interface ReopenRequest extends Pick<FocusRequest, 'userTerminal' | 'suspend'> {
  host: HostSpec;
  /** The agent's command, perhaps behind `env NAME=value`. */
  argv: readonly string[];
  /** In place of the session's own. */
  folder?: string;
}

export const refused = (message: string): Reopening => ({ kind: 'refused', message: oneLine(message) });

/** Starts the agent in a new window of a tmux on the session's own host, where it outlives the link, and goes there. */
export async function reopen(state: SessionState, fleet: FleetState, request: ReopenRequest): Promise<Reopening> {
  const { host, userTerminal, suspend, argv } = request;
  const { source } = host;
  const { home } = await source.connect();
  const neighbours = fleet.sessions.filter((other) => other.host === state.host);
  const folder = request.folder ?? state.session.meta.cwd ?? home;
  if (!(await source.list([folder]))[0]) {
    const repository = await repositoryOf(folder, source, home, neighbours);
    return repository
      ? { kind: 'folder-gone', repository }
      : refused(`Its folder is gone, and no repository was found for it: ${folder}`);
  }

  const own = host.transport ? undefined : userTerminal.tmux;
  const server =
    own ?? new TmuxServer(source, neighbours.find(({ presence }) => presence.pane)?.presence.pane?.socket ?? '');
  const command = [
    'sh',
    '-c',
    RUN_AGENT,
    'sh',
    folder,
    argv[argv[0] === 'env' ? 2 : 0] ?? '',
    quoteArgv(argv, 'any'),
    ...argv,
  ];
  const options = [
    '-d',
    '-P',
    '-F',
    '#{pane_id} #{socket_path}',
    '-n',
    escapeFormat(oneLine(state.project)),
    ...command,
  ];
  const inWindow = await server.run(['new-window', ...options]);
  // With no server running, there is no session to add a window to.
  const { status, stdout } = inWindow.status === 0 ? inWindow : await server.run(['new-session', ...options]);
  const [, id, socket] = /^(%\d+) (.+)$/m.exec(stdout) ?? [];
  if (status !== 0 || !id || !socket)
    return refused(`tmux could not be started on ${state.host}. o shows the command that resumes it.`);
  await focusTmux({ id, socket }, { host, sessionKey: state.key, userTerminal, suspend });
  return { kind: 'resumed' };
}
