import type { CommandResult, Machine, Source } from '../../source/source.ts';

/** A terminal that is attached to a server. */
export interface TmuxClient {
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

/** The pane option in which a window that we opened keeps the key of the session that it shows. */
export const SESSION_OPTION = '@fleetwatch-session';

/** Ends each field of a listing. A title or an option can hold any text, but cannot guess this. */
const FIELD_END = `:${Math.random().toString(36).slice(2)}:`;

/** A command that reads, or changes only what the user sees. None of these sends a pane any input. */
export type TmuxCommand = readonly [
  verb:
    | `${'list' | 'select' | 'display' | 'show'}-${string}`
    | `${'capture' | 'respawn'}-pane`
    | `new-${'window' | 'session'}`
    | `${'switch' | 'detach'}-client`
    | 'set-option',
  ...words: string[],
];

/** One tmux server on some host. Every call of tmux is made here. */
export class TmuxServer {
  /** Empty for the host's default server. */
  readonly socket: string;
  readonly #source: Pick<Source, 'run'>;

  constructor(source: Pick<Source, 'run'>, socket: string) {
    this.#source = source;
    this.socket = socket;
  }

  /** One call of tmux that runs these commands in turn, and stops at the first that fails. */
  argv(...commands: (readonly string[])[]): string[] {
    // tmux ends a command at any word that ends in a semicolon.
    const escaped = commands.map((words) => words.map((word) => word.replace(/;$/, '\\;')));
    // Without `-u`, tmux in the C locale prints an underscore for each character beyond ASCII.
    return [
      'tmux',
      '-u',
      ...(this.socket ? ['-S', this.socket] : []),
      ...escaped.flatMap((words) => [';', ...words]).slice(1),
    ];
  }

  run(...commands: TmuxCommand[]): Promise<CommandResult> {
    return this.writeToPane(...commands);
  }

  /** Runs any commands, `send-keys` among them. The linter lets only `features/answer` call this. */
  async writeToPane(...commands: (readonly string[])[]): Promise<CommandResult> {
    const [result] = await this.#source.run([this.argv(...commands)]);
    return result as CommandResult;
  }

  /** The named fields of each item that a listing command prints. */
  async list(command: TmuxCommand, fields: readonly string[]): Promise<{ status: number; items: string[][] }> {
    const { status, stdout } = await this.run([
      ...command,
      '-F',
      fields.map((name) => `#{${name}}${FIELD_END}`).join(''),
    ]);
    const values = stdout.split(FIELD_END);
    const items = Array.from({ length: Math.floor((values.length - 1) / fields.length) }, (_, item) =>
      values.slice(item * fields.length, (item + 1) * fields.length),
    );
    // The line break that ends one item comes before the next one's first field.
    return { status, items: items.map(([first = '', ...rest]) => [first.trim(), ...rest]) };
  }

  /** The one used last comes first. */
  async clients(): Promise<TmuxClient[]> {
    const fields = ['client_activity', 'client_tty', 'client_termname', 'client_flags', 'pane_id', SESSION_OPTION];
    const { items } = await this.list(['list-clients'], fields);
    return items
      .sort(([a], [b]) => Number(b) - Number(a))
      .map(([, tty = '', terminal = '', flags = '', pane = '', showing = '']) => {
        const has = (flag: string): boolean => flags.split(',').includes(flag);
        return { tty, terminal, pane, showing, focused: has('focused'), control: has('control-mode') };
      });
  }

  /** Shows a message in the status line, where tmux also reads it as a format for the time. */
  async display(message: string): Promise<void> {
    await this.run(['display-message', '--', escapeFormat(message).replaceAll('%', '%%')]);
  }
}

/** The socket of the server that a process with this environment runs under. */
export function socketIn(env: Machine['env']): string | undefined {
  return env.TMUX?.replace(/,\d+,-?\d+$/, '') || undefined;
}

/** Text that tmux shows as it is where it would expand `#{…}`, run `#(…)` or apply `#[…]`. */
export function escapeFormat(text: string): string {
  return text.replaceAll('#', '##');
}
