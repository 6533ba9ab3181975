import type { Argument, Option } from 'commander';
import type { CommandSpec } from '../context.ts';
import { VENDORS } from '../values.ts';

/** What can stand in a place: one of some words, or something that the shell knows how to list. */
export type Values = readonly string[] | 'files' | 'hosts' | 'commands';

export interface Flag {
  /** With its dashes. */
  name: string;
  description: string;
  repeats: boolean;
  /** Absent for a flag that takes none. */
  values?: Values;
}

/** A command, as far as completing it goes. */
interface CommandOutline {
  name: string;
  summary: string;
  flags: Flag[];
  operands: Values;
}

const FLAG_VALUES: Readonly<Record<string, Values>> = {
  since: ['90m', '12h', '3d', '30d', 'all'],
  vendors: VENDORS,
  host: 'hosts',
};

const OPERAND_VALUES: Readonly<Record<string, Values>> = { paths: 'files', session: 'files', command: 'commands' };

function flagsOf(option: Option): Flag[] {
  const { long, short, description, required, argChoices, hidden } = option;
  const values = required ? (argChoices ?? FLAG_VALUES[option.name()] ?? []) : undefined;
  return [long, short].flatMap((name) =>
    name && !hidden ? [{ name, description, values, repeats: values === 'hosts' }] : [],
  );
}

function operandsOf(operand: Argument | undefined): Values {
  return operand?.argChoices ?? OPERAND_VALUES[operand?.name() ?? ''] ?? [];
}

function commandOutline(name: string, { summary, options = () => [], operands = [] }: CommandSpec): CommandOutline {
  const help = { name: '--help', description: 'print the help', repeats: false };
  return { name, summary, flags: [...options().flatMap(flagsOf), help], operands: operandsOf(operands[0]) };
}

/** All that a completion script is made from. */
export interface Outline {
  subcommands: CommandOutline[];
  /** The flags that go with no command. */
  rootFlags: Flag[];
}

export function outlineOf(root: CommandSpec, commands: Readonly<Record<string, CommandSpec>>): Outline {
  const version = { name: '--version', description: 'print the version', repeats: false };
  return {
    subcommands: Object.entries(commands).map(([name, spec]) => commandOutline(name, spec)),
    rootFlags: [...commandOutline('', root).flags, version],
  };
}
