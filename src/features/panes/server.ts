import type { CommandResult, Source } from '../../machine/source/source.ts';
import { tmux } from './words.ts';

/** A tmux server on some machine. */
export interface Server {
  source: Pick<Source, 'run'>;
  socket: string;
}

/** A terminal that is attached to a server. */
export interface Client {
  tty: string;
  /** Its `TERM`. */
  terminal: string;
  pane: string;
  /** The key of the session that its pane was opened to show, if fleetwatch opened it. */
  showing: string;
  /** Always true unless tmux's `focus-events` is on. */
  focused: boolean;
  /** A program that speaks tmux's control protocol, and no terminal. */
  control: boolean;
}

/** The options that mark a pane of ours: the server that it attaches to, and the session that it was opened for. */
export const SERVER_OPTION = '@fleetwatch-server';
export const SESSION_OPTION = '@fleetwatch-session';

/** The socket of the server that this process runs under. */
export function ownSocket(env: Readonly<Record<string, string | undefined>>): string | undefined {
  return env.TMUX?.replace(/,\d+,-?\d+$/, '') || undefined;
}

export async function ask({ source, socket }: Server, ...commands: (readonly string[])[]): Promise<CommandResult> {
  const [result] = await source.run([tmux(socket, ...commands)]).catch(() => []);
  return result ?? { status: 1, stdout: '' };
}

/** The named fields of each line that a listing command prints. */
export async function list(server: Server, command: readonly string[], fields: readonly string[]): Promise<string[][]> {
  const { stdout } = await ask(server, [...command, '-F', fields.map((field) => `#{${field}}`).join('\t')]);
  return stdout.split('\n').flatMap((line) => (line ? [line.split('\t')] : []));
}

/** The one used last comes first. */
export async function clientsOf(server: Server): Promise<Client[]> {
  const fields = ['client_activity', 'client_tty', 'client_termname', 'client_flags', 'pane_id', SESSION_OPTION];
  const lines = await list(server, ['list-clients'], fields);
  return lines
    .sort(([a], [b]) => Number(b) - Number(a))
    .map(([, tty = '', terminal = '', flags = '', pane = '', showing = '']) => {
      const has = (flag: string): boolean => flags.split(',').includes(flag);
      return { tty, terminal, pane, showing, focused: has('focused'), control: has('control-mode') };
    });
}
