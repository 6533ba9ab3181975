import { basename, resolve } from 'node:path/posix';
import { parseArgs } from 'node:util';
import type { OperatingSystem, Process, ProcessDetails } from '../../processes/system.ts';
import { KILLED, MISSING_PROGRAM, type Machine, type Source } from '../../source/source.ts';
import type { Pane, PaneAddress, Terminal } from '../terminal.ts';
import { socketIn, TmuxServer } from './server.ts';

const FIELDS = [
  'pane_dead',
  'pane_id',
  'session_name',
  'window_index',
  'pane_index',
  'window_name',
  'pane_tty',
  'pane_title',
];
const NO_SERVER = 1;
const VALUE = { type: 'string' } as const;
/** The flags of tmux itself that take a value. */
const FLAGS = { c: VALUE, f: VALUE, L: VALUE, S: VALUE, T: VALUE };

/** Reads this user's tmux servers. Neither `list-panes` nor `capture-pane` starts one. */
export function tmux(
  source: Source,
  machine: Machine,
  system: OperatingSystem,
  paneOptions: readonly string[],
): Terminal {
  /** The sockets worth asking. They hold for as long as the same servers and ttys exist, which `validFor` lists. */
  let cached: { validFor: string | undefined; sockets: string[] } | undefined;
  /** By socket, the servers that have stopped answering. Asking one again would hold up each look for two seconds. */
  const silent = new Map<string, 'left' | 'asked'>();

  async function panes(processes: readonly Process[] | undefined): Promise<Pane[]> {
    const servers = processes?.filter(mayBeServer) ?? [];
    const validFor =
      processes && [...servers.map(({ pid }) => pid), ...new Set(processes.map(({ tty }) => tty))].join();
    const sockets = validFor && cached?.validFor === validFor ? cached.sockets : await findSockets(servers);
    const listings = await Promise.all(sockets.map((socket) => panesOf(socket)));
    // A server leaves its socket behind, so most that give no answer never will.
    cached = { validFor, sockets: sockets.filter((_, index) => listings[index]) };

    // A server can be reached by two paths, and a window can belong to two sessions.
    const byTty = new Map<string, Pane>();
    for (const pane of listings.flatMap((listing) => listing ?? []))
      if (!byTty.has(pane.tty)) byTty.set(pane.tty, pane);
    return [...byTty.values()];
  }

  async function text({ socket, id }: PaneAddress): Promise<string | undefined> {
    const { status, stdout } = await new TmuxServer(source, socket).run(['capture-pane', '-p', '-J', '-t', id]);
    return status === 0 ? stdout : undefined;
  }

  async function findSockets(servers: readonly Process[]): Promise<string[]> {
    const { env, uid } = machine;
    const folder = socketFolder(env, uid);
    const [[names], details] = await Promise.all([source.list([folder]), system.details(servers)]);
    const sockets = [
      socketIn(env),
      ...servers.map((server, index) => socketNamedBy(server, details[index], uid)),
      ...(names ?? []).map((name) => `${folder}/${name}`),
    ];
    return [...new Set(sockets)].filter((socket): socket is string => Boolean(socket));
  }

  async function panesOf(socket: string): Promise<Pane[] | undefined> {
    const server = new TmuxServer(source, socket);
    if (silent.get(socket) === 'left') void askInBackground(server);
    if (silent.has(socket)) return [];
    const { status, items } = await server.list(['list-panes', '-a'], [...FIELDS, ...paneOptions]);
    if (status === KILLED) silent.set(socket, 'left');
    if (status === NO_SERVER || status === MISSING_PROGRAM) return undefined;
    return items.flatMap(([dead, id = '', session, window, index, windowName = '', tty = '', title = '', ...rest]) => {
      // A dead pane still names its tty, which may be another pane's by now.
      if (dead === '1') return [];
      const options = Object.fromEntries(paneOptions.flatMap((name, at) => (rest[at] ? [[name, rest[at]]] : [])));
      return { socket, id, address: `${session}:${window}.${index}`, windowName, tty, title, options };
    });
  }

  async function askInBackground(server: TmuxServer): Promise<void> {
    silent.set(server.socket, 'asked');
    const { status } = await source.runSlow(server.argv(['list-panes', '-a']));
    if (status === KILLED) silent.set(server.socket, 'left');
    else silent.delete(server.socket);
  }

  return { panes, text, silentServers: () => [...silent.keys()] };
}

/** A server keeps the arguments of the client that started it. */
function mayBeServer({ argv, tty }: Process): boolean {
  const isOurCall = argv.includes('list-panes') || argv.includes('capture-pane');
  return tty === undefined && basename(argv[0] ?? '').startsWith('tmux') && !isOurCall;
}

function socketFolder(env: Machine['env'], uid: number): string {
  return resolve('/', env.TMUX_TMPDIR || '/tmp', `tmux-${uid}`);
}

function socketNamedBy({ argv }: Process, details: ProcessDetails | undefined, uid: number): string {
  const { tokens } = parseArgs({ args: argv.slice(1), options: FLAGS, strict: false, tokens: true });
  const flags = new Map<string, string | undefined>();
  for (const token of tokens) {
    // What follows is a command, whose own -L or -S means something else.
    if (token.kind !== 'option') break;
    flags.set(token.name, token.value);
  }
  const path = flags.get('S') ?? `${socketFolder(details?.env ?? {}, uid)}/${flags.get('L') ?? 'default'}`;
  return resolve(details?.cwd ?? '/', path);
}
