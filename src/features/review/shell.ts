import type { FocusRequest } from '../../machine/terminals/terminal.ts';
import { escapeFormat } from '../../machine/terminals/tmux/server.ts';
import { runOnTerminal, type UserTerminal } from '../../machine/terminals/user-terminal.ts';
import type { Transport } from '../../machine/transports/transport.ts';
import { quoteArgv } from '../../shell/quote.ts';
import { oneLine } from '../../text/clean.ts';

export interface ShellRequest {
  folder: string;
  /** The user's own line for `sh`, in place of their shell. */
  command?: string;
  windowName: string;
  transport?: Transport;
}

// The folder comes from a transcript, so it is only ever an argument. A failure waits for Enter, or its message would be lost.
const IN_FOLDER =
  'cd "$1" && if [ -n "$2" ]; then sh -c "$2"; else exec "${SHELL:-sh}"; fi || { echo "fleetwatch: press Enter to go back"; read -r line; }';

/** Opens a shell, or the user's command, in a folder on any host: in a new tmux window, or else in the dashboard's place. */
export async function openShell(
  { folder, command = '', windowName, transport }: ShellRequest,
  terminal: UserTerminal,
  suspend: FocusRequest['suspend'],
): Promise<void> {
  const there = ['sh', '-c', IN_FOLDER, 'sh', folder, command];
  const argv = transport?.interactive(quoteArgv(there, 'any')) ?? there;
  if (!terminal.tmux) return suspend(() => runOnTerminal(argv, terminal).then(() => {}));
  const { status } = await terminal.tmux.run(['new-window', '-n', escapeFormat(oneLine(windowName)), '--', ...argv]);
  if (status !== 0) throw new Error('tmux could not open a window.');
}
