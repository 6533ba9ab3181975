import { quoteArgv } from '../../shell/quote.ts';
import type { Flag, Outline, Values } from './outline.ts';

const ACTIONS = { files: '_files', hosts: '_hosts', commands: '_command_names -e' } as const;

function action(values: Values): string {
  return typeof values === 'string' ? ACTIONS[values] : `(${values.join(' ')})`;
}

function flagSpec({ name, description, values, repeats }: Flag): string {
  const explanation = `[${description.replace(/[[\]:]/g, '\\$&')}]`;
  return `${repeats ? '*' : ''}${name}${values ? `=${explanation}:value:${action(values)}` : explanation}`;
}

function call(flags: readonly Flag[], operands: readonly string[]): string {
  return ['_arguments -S', ...[...flags.map(flagSpec), ...operands].map((spec) => quoteArgv([spec], 'any'))].join(
    ' \\\n      ',
  );
}

export function zshScript({ subcommands, rootFlags }: Outline): string {
  const cases = subcommands.map(
    ({ name, flags, operands }) => `    ${name}) ${call(flags, ['1:command:()', `*:argument:${action(operands)}`])} ;;`,
  );
  return `#compdef fleetwatch

_fleetwatch_commands() {
  local -a described=(
${subcommands.map(({ name, summary }) => `    ${quoteArgv([`${name}:${summary}`], 'any')}`).join('\n')}
  )
  _describe command described
}

_fleetwatch() {
  local -a before=(\${words[2,CURRENT-1]})
  case \${before[(r)(${subcommands.map(({ name }) => name).join('|')})]} in
${cases.join('\n')}
    *) ${call(rootFlags, ['1:command:_fleetwatch_commands'])} ;;
  esac
}

# This file works both from fpath and when it is sourced.
if [[ $funcstack[1] == _fleetwatch ]]; then _fleetwatch "$@"; else compdef _fleetwatch fleetwatch; fi
`;
}
