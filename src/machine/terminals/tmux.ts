import { basename, resolve } from 'node:path/posix';
import { parseArgs } from 'node:util';
import type { Machine, Source } from '../source/source.ts';
import type { Process, ProcessDetails } from '../processes/inspector.ts';
import type { Pane } from './terminal.ts';
import type { System } from '../processes/system.ts';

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
const NO_TMUX = 127;
const VALUE = { type: 'string' } as const;
/** The flags of tmux itself that take a value. */
const FLAGS = { c: VALUE, f: VALUE, L: VALUE, S: VALUE, T: VALUE };

/** Reads this user's tmux servers. Neither `list-panes` nor `capture-pane` starts one. */
export class Tmux {
  readonly #source: Source;
  readonly #machine: Machine;
  readonly #system: System;
  readonly #options: readonly string[];
  /** A title or an option can hold any text, but cannot guess this. */
  readonly #separator = `:${Math.random().toString(36).slice(2)}:`;
  /** The sockets worth asking, which holds for as long as the same servers and terminals exist. */
  #known: { during: string | undefined; sockets: string[] } | undefined;

  constructor(source: Source, machine: Machine, system: System, options: readonly string[]) {
    this.#source = source;
    this.#machine = machine;
    this.#system = system;
    this.#options = options;
  }

  async panes(processes: readonly Process[] | undefined): Promise<Pane[]> {
    const servers = processes?.filter(mayBeServer) ?? [];
    const during = processes && [...servers.map(({ pid }) => pid), ...new Set(processes.map(({ tty }) => tty))].join();
    const sockets = during && this.#known?.during === during ? this.#known.sockets : await this.#findSockets(servers);
    const format = [...FIELDS, ...this.#options].map((name) => `#{${name}}${this.#separator}`).join('');
    const commands = sockets.map((socket) => tmux(socket, 'list-panes', '-a', '-F', format));
    const results = commands.length > 0 ? await this.#source.run(commands) : [];
    // A server leaves its socket behind, so most that give no answer never will.
    const gone = new Set(sockets.filter((_, index) => [NO_SERVER, NO_TMUX].includes(results[index]?.status ?? 0)));
    this.#known = { during, sockets: sockets.filter((socket) => !gone.has(socket)) };

    // A server can be reached by two paths, and a window can belong to two sessions.
    const byTty = new Map<string, Pane>();
    for (const pane of sockets.flatMap((socket, index) => this.#parse(socket, results[index]?.stdout ?? '')))
      if (!byTty.has(pane.tty)) byTty.set(pane.tty, pane);
    return [...byTty.values()];
  }

  async text({ socket, id }: Pane): Promise<string | undefined> {
    const [result] = await this.#source.run([tmux(socket, 'capture-pane', '-p', '-J', '-t', id)]);
    return result?.status === 0 ? result.stdout : undefined;
  }

  async #findSockets(servers: readonly Process[]): Promise<string[]> {
    const { env, uid } = this.#machine;
    const folder = socketFolder(env, uid);
    const [[names], details] = await Promise.all([this.#source.list([folder]), this.#system.details(servers)]);
    const sockets = [
      env.TMUX?.replace(/,\d+,-?\d+$/, ''),
      ...servers.map((server, index) => socketNamedBy(server, details[index], uid)),
      ...(names ?? []).map((name) => `${folder}/${name}`),
    ];
    return [...new Set(sockets)].filter((socket): socket is string => Boolean(socket));
  }

  #parse(socket: string, output: string): Pane[] {
    const values = output.split(this.#separator);
    const width = FIELDS.length + this.#options.length;
    const panes: Pane[] = [];
    for (let start = 0; start + width < values.length; start += width) {
      const [dead = '', id = '', session, window, index, windowName = '', tty = '', title = '', ...rest] = values.slice(
        start,
        start + width,
      );
      // A dead pane still names its terminal, which may be another pane's by now.
      if (dead.trim() === '1') continue;
      const options = Object.fromEntries(this.#options.flatMap((name, at) => (rest[at] ? [[name, rest[at]]] : [])));
      panes.push({ socket, id, address: `${session}:${window}.${index}`, windowName, tty, title, options });
    }
    return panes;
  }
}

/** Without `-u`, tmux in the C locale prints an underscore for each character beyond ASCII. */
function tmux(socket: string, ...command: string[]): string[] {
  return ['tmux', '-u', '-S', socket, ...command];
}

/** A server keeps the arguments of the client that started it. */
function mayBeServer({ argv, tty }: Process): boolean {
  const isInspector = argv.includes('list-panes') || argv.includes('capture-pane');
  return tty === undefined && basename(argv[0] ?? '').startsWith('tmux') && !isInspector;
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
