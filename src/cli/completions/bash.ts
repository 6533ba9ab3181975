import type { Flag, Outline, Values } from './outline.ts';

const ACTIONS = { files: '-f', hosts: '-A hostname', commands: '-c' } as const;

const offer = (values: Values): string => (typeof values === 'string' ? ACTIONS[values] : `-W '${values.join(' ')}'`);

function commandCase(pattern: string, flags: readonly Flag[], operands: Values): string {
  return `    ${pattern}) flags='${flags.map(({ name }) => name).join(' ')}' offer=(${offer(operands)}) ;;`;
}

export function bashScript({ subcommands, rootFlags }: Outline): string {
  const names = subcommands.map(({ name }) => name);
  const allFlags = [...rootFlags, ...subcommands.flatMap(({ flags }) => flags)];
  const valueCases = allFlags.flatMap(({ name, values }) =>
    values ? [`    ${name}) offer=(${offer(values)}) ;;`] : [],
  );
  return `_fleetwatch() {
  local current=$2 previous=$3 command= word flags offer
  # Readline breaks --flag=value at the equals sign.
  [[ $previous == = ]] && previous=\${COMP_WORDS[COMP_CWORD-2]}
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in ${names.join('|')}) command=$word; break ;; esac
  done
  case $command in
${subcommands.map(({ name, flags, operands }) => commandCase(name, flags, operands)).join('\n')}
${commandCase('*', rootFlags, names)}
  esac
  [[ $current == -* ]] && offer=(-W "$flags")
  case $previous in
${[...new Set(valueCases)].join('\n')}
  esac
  [[ \${offer[0]} == -f ]] && compopt -o filenames 2>/dev/null
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen "\${offer[@]}" -- "$current")
}
complete -F _fleetwatch fleetwatch
`;
}
