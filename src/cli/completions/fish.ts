import { quoteArgv } from '../../shell/quote.ts';
import type { Flag, Outline, Values } from './outline.ts';

const ACTIONS = {
  files: ['-F'],
  hosts: ['-a', '(__fish_print_hostnames)'],
  commands: ['-a', '(__fish_complete_command)'],
} as const;

const offer = (values: Values): readonly string[] =>
  typeof values === 'string' ? ACTIONS[values] : ['-a', values.join(' ')];

const complete = (...words: string[]): string => quoteArgv(['complete', '-c', 'fleetwatch', ...words], 'any');

function flagLine(condition: string, { name, description, values }: Flag): string {
  return complete('-n', condition, '-l', name.slice(2), '-d', description, ...(values ? ['-x', ...offer(values)] : []));
}

export function fishScript({ subcommands, rootFlags }: Outline): string {
  const noCommand = `not __fish_seen_subcommand_from ${subcommands.map(({ name }) => name).join(' ')}`;
  const lines = subcommands.flatMap(({ name, summary, flags, operands }) => {
    const inCommand = `__fish_seen_subcommand_from ${name}`;
    return [
      complete('-n', noCommand, '-a', name, '-d', summary),
      complete('-n', inCommand, ...offer(operands)),
      ...flags.map((flag) => flagLine(inCommand, flag)),
    ];
  });
  return `${[complete('-f'), ...rootFlags.map((flag) => flagLine(noCommand, flag)), ...lines].join('\n')}\n`;
}
