// One command, `codex`, runs in several roles. Its arguments tell them apart.
import { hasFlag, type ProgramRule } from '../liveness/index.ts';
import { homeOf } from './store.ts';

/** The shared `daemon` runs the terminals' threads. An `editor` has a server of its own. A `tool` has no thread. */
type Role = 'terminal' | 'daemon' | 'editor' | 'script' | 'tool';

const TAKES_VALUE =
  /^(-[cimpsCa]|--(config|enable|disable|remote|remote-auth-token-env|env|image|model|local-provider|profile|sandbox|cd|add-dir|ask-for-approval))$/;
/** Its threads, if it has any, are on another machine. */
const NO_THREAD = /^(-h|--help|-V|--version|--remote(=.*)?|--cloud|--codex-run-as-.*)$/;
const TOOL =
  /^(login|logout|mcp|plugin|remote-control|completion|update|doctor|sandbox|debug|queue|archive|unarchive|delete|help|apply|a|cloud|app|migrate-rollouts|migrate-nfs-db|exec-server|execpolicy|features|responses-api-proxy|stdio-to-uds)$/;

export const program: ProgramRule = {
  command: 'codex',
  npmPackage: '@openai/codex',
  home: homeOf,
  promptLikeCommands:
    /^(a|app|apply|archive|cloud|debug|delete|doctor|features|fork|help|login|logout|queue|resume|review|update)$/,
  isTool: (args) => invocationOf(args).role === 'tool',
  isHeadless: (args) => invocationOf(args).role !== 'terminal',
};

/** `reopens`: it was started to open an earlier thread, or to choose one. `folder` is the one named by `--cd`. */
export function invocationOf(args: readonly string[]): { role: Role; reopens: boolean; folder?: string } {
  const [command = '', next] = args.filter((arg, at) => !arg.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? ''));
  const folder = valueOf(args, '--cd') ?? valueOf(args, '-C');
  return { role: roleOf(command, next, args), reopens: /^(resume|fork|agents)$/.test(command), folder };
}

function roleOf(command: string, next: string | undefined, args: readonly string[]): Role {
  if (TOOL.test(command) || hasFlag(args, NO_THREAD)) return 'tool';
  if (/^(exec|e|review|mcp-server|proto)$/.test(command)) return 'script';
  if (command !== 'app-server') return 'terminal';
  if (next === 'daemon' || next === 'proxy') return 'tool';
  return args.includes('--managed-daemon') || valueOf(args, '--listen')?.startsWith('unix:') ? 'daemon' : 'editor';
}

function valueOf(args: readonly string[], option: string): string | undefined {
  const joined = args.find((arg) => arg.startsWith(`${option}=`));
  return joined?.slice(option.length + 1) ?? (args.includes(option) ? args[args.indexOf(option) + 1] : undefined);
}
