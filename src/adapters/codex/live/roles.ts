/**
 * What a Codex process is for: a person's `terminal`; the shared `daemon`, which runs the terminals' threads; the server
 * behind an `editor`; a `script`'s run; or a `chore` that has no thread.
 */
type Role = 'terminal' | 'daemon' | 'editor' | 'script' | 'chore';

export interface Invocation {
  role: Role;
  /** It was started to open an earlier thread, or to choose one. */
  reopens: boolean;
  /** The folder named by `--cd`. */
  folder?: string;
}

const TAKES_VALUE =
  /^(-[cimpsCa]|--(config|enable|disable|remote|remote-auth-token-env|env|image|model|local-provider|profile|sandbox|cd|add-dir|ask-for-approval))$/;
/** Its threads, if it has any, are on another machine. */
const NO_THREAD = /^(-h|--help|-V|--version|--remote(=.*)?|--cloud|--codex-run-as-.*)$/;
const SCRIPTS = new Set(['exec', 'e', 'review', 'mcp-server', 'proto']);
const CHORES = new Set(
  `login logout mcp plugin remote-control completion update doctor sandbox debug queue archive unarchive delete help apply a
   cloud app migrate-rollouts migrate-nfs-db exec-server execpolicy features responses-api-proxy stdio-to-uds`.split(
    /\s+/,
  ),
);

export function invocationOf(args: readonly string[]): Invocation {
  const [command, next] = args.filter((arg, at) => !arg.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? ''));
  return {
    role: roleOf(command ?? '', next, args),
    reopens: command === 'resume' || command === 'fork' || command === 'agents',
    folder: valueOf(args, '--cd') ?? valueOf(args, '-C'),
  };
}

function roleOf(command: string, next: string | undefined, args: readonly string[]): Role {
  if (CHORES.has(command) || args.some((arg) => NO_THREAD.test(arg))) return 'chore';
  if (SCRIPTS.has(command)) return 'script';
  if (command !== 'app-server') return 'terminal';
  if (next === 'daemon' || next === 'proxy') return 'chore';
  return args.includes('--managed-daemon') || valueOf(args, '--listen')?.startsWith('unix:') ? 'daemon' : 'editor';
}

function valueOf(args: readonly string[], option: string): string | undefined {
  const joined = args.find((arg) => arg.startsWith(`${option}=`));
  return joined?.slice(option.length + 1) ?? (args.includes(option) ? args[args.indexOf(option) + 1] : undefined);
}
