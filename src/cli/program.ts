import { Command, CommanderError, type Option } from 'commander';
import { version } from '../../package.json';
import { commands, rootCommand } from './commands.ts';
import { type CommandSpec, createContext } from './context.ts';
import { EXIT, Failure } from './failure.ts';
import type { Flags } from './flags.ts';
import type { ProcessIo } from './process-io.ts';

type Choose = (spec: CommandSpec, flags: Flags, operands: string[]) => void;

/** Runs the command that the arguments name, and resolves to its exit code. */
export async function runProgram(args: readonly string[], io: ProcessIo): Promise<number> {
  let chosen: Parameters<Choose> | undefined;
  const words = commandFirst(args);
  const program = buildProgram(io, words, (...choice) => (chosen = choice));
  try {
    program.parse(words, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    const message =
      error.code === 'commander.help' ? unknownCommand(args.at(-1)) : error.message.replace(/^error: /, '');
    if (error.exitCode !== EXIT.ok) throw new Failure(message, EXIT.usage);
  }
  if (!chosen) return EXIT.ok;

  const [spec, flags, operands] = chosen;
  const context = await createContext(io, flags, spec.ignoresConfig);
  const handler = await spec.load(flags, io.stdout.isTTY);
  return handler(context, operands);
}

/** Defines only the command that the first word names. The help lists them all, and any of them may follow a `--`. */
function buildProgram({ stdout }: ProcessIo, words: readonly string[], choose: Choose): Command {
  const program = new Command('fleetwatch')
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand('help [command]', "print a command's help")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: () => {} });
  const all = Object.entries(commands);
  const named = all.filter(([name]) => name === words[0]);
  const needsAll = named.length === 0 && words.some((word) => ['help', '--help', '-h', '--'].includes(word));
  for (const [name, spec] of needsAll ? all : named)
    define(program.command(name).passThroughOptions(spec.passThrough ?? false), spec, choose);
  define(program.allowExcessArguments(), rootCommand, (spec, flags, [word]) => {
    if (word !== undefined) program.error(unknownCommand(word));
    choose(spec, flags, []);
  });
  return program;
}

function unknownCommand(word: string | undefined): string {
  return `unknown command '${word}': fleetwatch --help lists them`;
}

function define(command: Command, spec: CommandSpec, choose: Choose): void {
  for (const operand of spec.operands ?? []) command.addArgument(operand);
  for (const option of spec.options?.() ?? []) command.addOption(option);
  // `processedArgs` has the declared operands as their parsers left them, and `undefined` for one that was left out.
  const operands = (): string[] =>
    spec.operands ? command.processedArgs.flat().filter((word) => typeof word === 'string') : command.args;
  command.description(spec.summary).action(() => choose(spec, command.opts<Flags>(), operands()));
}

/** Moves the command's name to the front, so that its flags may stand on either side of it. */
function commandFirst(args: readonly string[]): string[] {
  let built: Option[] | undefined;
  const options = (): Option[] =>
    (built ??= [rootCommand, ...Object.values(commands)].flatMap((spec) => spec.options?.() ?? []));
  const takesValue = (arg?: string): boolean =>
    arg !== undefined && options().some(({ required, long, short }) => required && (arg === long || arg === short));
  const at = args.findIndex((arg, index) => arg === '--' || !(arg.startsWith('-') || takesValue(args[index - 1])));
  const name = args[at];
  return name !== undefined && Object.hasOwn(commands, name) ? [name, ...args.toSpliced(at, 1)] : [...args];
}
