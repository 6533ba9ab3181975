// Finds a vendor's running CLIs in the process table.
import { posix } from 'node:path';
import type { Process, ProcessDetails } from '../../machine/processes/inspector.ts';
import type { Machine } from '../../machine/source/source.ts';
import { memoised } from '../../text/memo.ts';
import type { ObserveContext } from '../observation.ts';
import { type AgentPanes, type DialogRules, panesOf } from './pane.ts';

interface ProgramName {
  /** The command that people type. */
  command: string;
  /** The npm package whose scripts an interpreter may be running, such as `@scope/name`. */
  npmPackage?: string;
}

export interface ProgramRule extends ProgramName {
  /** It overwrites its command line with its name. A copy below it then looks the same, but is only its helper. */
  hidesArguments?: boolean;
  /** The agent home of a process with this `HOME` and environment. */
  home(user: Pick<Machine, 'home' | 'env'>): string;
  /** Whether these arguments make it a tool that opens no session, as `--version` or `mcp list` do. */
  isTool?(args: readonly string[]): boolean;
  /** The subcommands that a prompt may well begin with. On macOS `codex "update the readme"` reads as `codex update the readme`. */
  promptLikeCommands?: RegExp;
  /** Whether these arguments make it run with no screen for a person. One with no terminal always does. */
  isHeadless?(args: readonly string[]): boolean;
}

/** One running copy of a vendor's CLI, however many processes it takes. */
export interface Agent extends Launch, ProcessDetails, AgentPanes {
  headless: boolean;
}

interface Launch {
  /** The process that does the work: the last of `chain`. */
  process: Process;
  /** The launcher, then each process that it handed the same arguments to. */
  chain: Process[];
  /** What follows the command's name. */
  args: string[];
}

type Vendor = { program: ProgramRule; dialogs: DialogRules };

const INTERPRETER = /^(node(js|\d+)?|bun|deno)$/;
const OPTION_WITH_VALUE = /^(-r|--require|--import|--loader|--experimental-loader|-C|--conditions)$/;
/** What a download or a process title may add to a command's name: `-code`, Nix's `-wrapped`, `-1.2.3`, `-x86_64-apple-darwin`, `-linux-x64`, `.js`. */
const RELEASE_SUFFIX =
  /^(-code|-(un)?wrapped_*|-v?\d[\w.-]*|-(x86_64|aarch64)-[\w-]+|-(linux|darwin|macos)-(x64|x86_64|arm64|aarch64))?(\.[cm]?js|\.exe)?$/;
/** The flags that would make an agent a tool, or headless. */
const MODE_FLAG = /^(-[hlpvV]|--(help|version|print|remote|cloud))$/;
const SESSION_ID = /^[\da-f]{8}-[\da-f-]{27}$/;
/** Between fork and exec a child has its parent's arguments, so one this young may be any command. */
const FORK_TO_EXEC_MS = 3000;

export interface RunningAgents {
  /** Oldest first; `undefined` where processes cannot be seen. */
  processes: readonly Process[] | undefined;
  /** The vendor's running CLIs whose own home is the one watched, oldest first. */
  agents: readonly Agent[];
  /** For a process that a lock or status file proves to be the vendor's, whatever it is named. */
  agentOf(process: Process): Promise<Agent>;
}

export async function findAgents({ program, dialogs }: Vendor, context: ObserveContext): Promise<RunningAgents> {
  const { inspector, machine, home, now } = context;
  const processes = await inspector.processes();
  const launches = findLaunches(processes ?? [], program, now).filter(({ args }) => !program.isTool?.(args));
  const details = await inspector.details(launches.map(({ process }) => process));
  const usesHome = ({ process }: Launch): boolean => {
    const { env, cwd = '/' } = details.get(process.pid) ?? {};
    return !!env && posix.resolve(cwd, program.home({ home: env.HOME ?? machine.home, env })) === posix.resolve(home);
  };
  const toAgent = async ({ process, chain, args }: Launch): Promise<Agent> => {
    const { cwd, isCwdGuessed, env = {} } = (await inspector.details([process])).get(process.pid) ?? {};
    const headless = process.tty === undefined || (program.isHeadless?.(args) ?? false);
    const panes = await panesOf(process, dialogs, inspector);
    return {
      process,
      chain,
      args,
      cwd,
      isCwdGuessed,
      env,
      headless,
      ...panes,
      pane: headless ? undefined : panes.pane,
    };
  };
  const agents = await Promise.all(launches.filter(usesHome).map(toAgent));
  const agentOf = async (process: Process): Promise<Agent> =>
    agents.find(({ chain }) => chain.includes(process)) ??
    toAgent({ process, chain: [process], args: argumentsTo(program, process.argv) ?? process.argv.slice(1) });
  return { processes, agents, agentOf };
}

/** Every vendor asks at every poll, and the list of processes seldom changes. */
const runsOf = memoised((program: ProgramRule, processes: readonly Process[]) =>
  processes.flatMap((process) => {
    const words = argumentsTo(program, process.argv);
    return words ? { process, words } : [];
  }),
);

function findLaunches(processes: readonly Process[], program: ProgramRule, now: number): Launch[] {
  const launchOf = new Map<number, Launch>();
  for (const { process, words } of runsOf(program, processes)) {
    const args = process.isArgvGuessed && process.tty ? withPromptRejoined(words, program) : words;
    const above = launchOf.get(process.parentPid);
    const launcher = program.hidesArguments || above?.args.join(' ') === args.join(' ') ? above : undefined;
    const isBareFork =
      now - process.startedAt < FORK_TO_EXEC_MS && process.argv.join(' ') === launcher?.process.argv.join(' ');
    if (!launcher) launchOf.set(process.pid, { process, chain: [process], args });
    else if (launcher.process.pid === process.parentPid && !isBareFork && !program.hidesArguments) {
      launcher.chain.push(process);
      launcher.process = process;
      launchOf.set(process.pid, launcher);
    }
  }
  return [...new Set(launchOf.values())];
}

/** Makes one word again of a prompt that `ps` has split, where its words would pass for a subcommand or a flag. */
function withPromptRejoined(words: readonly string[], { promptLikeCommands }: ProgramRule): string[] {
  const isProse = (word?: string): boolean => word !== undefined && !word.startsWith('-') && !SESSION_ID.test(word);
  const args: string[] = [];
  for (const [at, word] of words.entries()) {
    const isFlagInProse = MODE_FLAG.test(word) && [words[at - 2], words[at - 1], words[at + 1]].every(isProse);
    const followsVerb = isProse(word) && promptLikeCommands?.test(args.at(-1) ?? '');
    args.push(
      isFlagInProse || followsVerb || (isProse(word) && args.at(-1)?.includes(' ')) ? `${args.pop()} ${word}` : word,
    );
  }
  return args;
}

/** The arguments that `argv` gives the program; `undefined` if it runs something else, such as `npx` or a wrapper. */
export function argumentsTo({ command, npmPackage }: ProgramName, argv: readonly string[]): string[] | undefined {
  const interpreted = INTERPRETER.test(posix.basename(argv[0] ?? ''));
  let at = interpreted ? 1 : 0;
  while (interpreted && argv[at]?.startsWith('-')) at += OPTION_WITH_VALUE.test(argv[at] ?? '') ? 2 : 1;
  const path = argv[at] ?? '';
  // An npm wrapper may keep the binary beside itself, under a hidden name.
  const name = posix.basename(path).replace(/^\./, '');
  const isNamed = name.startsWith(command)
    ? RELEASE_SUFFIX.test(name.slice(command.length))
    : /^v?\d+\.\d+/.test(name) && path.includes(`${command}/versions/`);
  const isPackaged = interpreted && npmPackage !== undefined && path.includes(`/${npmPackage}/`);
  // A process that renames itself pads what was its command line with empty words.
  return isNamed || isPackaged ? argv.slice(at + 1).filter(Boolean) : undefined;
}

export function hasFlag(args: readonly string[], flag: RegExp): boolean {
  return args.some((word) => flag.test(word));
}

/** Children first, then theirs. The table is not read in one instant, so a reused pid can make a loop: hence the set. */
export function descendants(root: Process, processes: readonly Process[] = []): Process[] {
  const family = new Set([root]);
  for (const parent of family)
    for (const process of processes) if (process.parentPid === parent.pid) family.add(process);
  return [...family].slice(1);
}
