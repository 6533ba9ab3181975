import { MAX_NESTING } from './parse.ts';
import { has, splitArguments, valuesOf, programName, type Word } from './words.ts';
import { UNNAMED_FILES } from './behaviour.ts';

/** A command with the programs that only start it taken off. `folders` are those that they changed to. */
export interface Unwrapped {
  words: Word[];
  folders: Word[];
}

/** For each program that starts another, its options that take a value. */
const WRAPPERS = new Map<string, string[]>([
  ['env', ['u', 'unset', 'C', 'chdir']],
  ['sudo', ['u', 'user', 'g', 'group', 'D', 'chdir', 'p', 'h', 'C', 'T']],
  ['doas', ['u']],
  ['timeout', ['s', 'signal', 'k', 'kill-after']],
  ['gtimeout', ['s', 'signal', 'k', 'kill-after']],
  ['nice', ['n', 'adjustment']],
  ['stdbuf', ['i', 'o', 'e']],
  ['time', ['f', 'o']],
  ['xargs', ['I', 'J', 'n', 'P', 'L', 'd', 's', 'a', 'E']],
  ['npx', ['p', 'package']],
  ['uvx', ['from', 'with']],
  ...['rtk', 'nohup', 'command', 'builtin', 'exec', 'bunx'].map((name): [string, string[]] => [name, []]),
]);

const TWO_WORD_WRAPPERS = /^(rtk proxy|(uv|poetry|pipenv) run|(npm|pnpm|yarn|bundle) exec|python3? -m)$/;

export function unwrap(command: Word[]): Unwrapped {
  const unwrapped: Unwrapped = { words: command, folders: [] };
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    const inner = innerCommand(unwrapped.words, unwrapped.folders);
    if (!inner?.length) break;
    unwrapped.words = inner;
  }
  return unwrapped;
}

function innerCommand(words: Word[], folders: Word[]): Word[] | undefined {
  const name = programName(words[0]?.text ?? '');
  if (TWO_WORD_WRAPPERS.test(`${name} ${words[1]?.text}`)) {
    return splitArguments(words.slice(2), ['with', 'python', 'project'], true).operands;
  }
  const valued = WRAPPERS.get(name);
  if (!valued) return undefined;

  const args = splitArguments(words.slice(1), valued, true);
  const { operands } = args;
  switch (name) {
    case 'env':
    case 'sudo':
      folders.push(...valuesOf(args, 'chdir', name === 'env' ? 'C' : 'D').slice(-1));
      return withoutAssignments(operands);
    case 'timeout':
    case 'gtimeout':
      return operands.slice(1);
    case 'command':
      return has(args, 'v', 'V') ? undefined : operands;
    case 'rtk':
      return operands[0]?.text === 'read' ? undefined : operands;
    case 'xargs': {
      const [placeholder] = valuesOf(args, 'I', 'J');
      if (!placeholder) return operands.length > 0 ? [...operands, UNNAMED_FILES] : undefined;
      return operands.map((word) => (word.text.includes(placeholder.text) ? { ...word, known: false } : word));
    }
    default:
      return operands;
  }
}

function withoutAssignments(words: Word[]): Word[] {
  const first = words.findIndex(({ text }) => !/^\w+=/.test(text));
  return first < 0 ? [] : words.slice(first);
}
