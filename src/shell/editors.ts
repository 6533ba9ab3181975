import { posix } from 'node:path';
import { has, splitArguments, valuesOf, type Word } from './words.ts';
import { CURRENT_FOLDER, UNNAMED_FILES, type Behaviour } from './behaviour.ts';

export function edit(changes: Word[]): Behaviour {
  return { kind: 'task', category: 'edit', changes };
}

/** `cp` changes the last operand, or where that is a folder, the files that land in it. */
export function copy(words: Word[]): Behaviour {
  const args = splitArguments(words, ['t', 'target-directory', 'm', 'mode']);
  const target = valuesOf(args, 't', 'target-directory')[0] ?? args.operands.pop() ?? UNNAMED_FILES;
  const isFolder = /(^|\/)\.{0,2}$/.test(target.text) && !has(args, 'r', 'R', 'a', 'recursive');
  if (!isFolder) return edit([target]);
  return edit(
    args.operands.map(({ text, known }) => ({
      text: `${target.text}/${posix.basename(text)}`,
      known: known && target.known,
    })),
  );
}

/** The patch is an argument or a here-document. */
export function applyPatch(words: Word[], input: string | undefined): Behaviour {
  const headers = (words[0]?.text ?? input ?? '').matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  const paths = [...headers].map(([, path = '']) => ({ text: path.trim(), known: true }));
  return edit(paths.length > 0 ? paths : [UNNAMED_FILES]);
}

/** A formatter or linter. It rewrites files if `rewrites`, and otherwise only checks them. */
export function formatter(rewrites: boolean, words: Word[]): Behaviour {
  if (!rewrites) return { kind: 'task', category: 'build/test' };
  const { operands } = splitArguments(words);
  // A word that looks like no path may be an option's value, which would leave the files unnamed.
  const named = operands.length > 0 && operands.every(({ text }) => /[./]/.test(text) && !text.endsWith('...'));
  return edit(named ? operands : [CURRENT_FOLDER]);
}

const WRITES_FILES =
  /\b(?:write_(?:text|bytes)|(?:write|append)File(?:Sync)?|File\.write)\(|\bopen\([^\n]{0,200}?,\s*(?:mode=)?['"](?:[wa]|r\+)/;

/** Python, Node and the like. Agents often edit with a script given in place, whose targets cannot be known. */
export function interpreter(words: Word[], input: string | undefined): Behaviour {
  const texts = words.map(({ text }) => text);
  if (texts.includes('--test')) return { kind: 'task', category: 'build/test' };
  if (WRITES_FILES.test(input ?? '') || texts.some((text) => WRITES_FILES.test(text))) return edit([UNNAMED_FILES]);
  return { kind: 'task', category: 'other' };
}

export function perl(words: Word[], input: string | undefined): Behaviour {
  if (!words.some(({ text }) => /^-[0-9lnpwa]*i/.test(text))) return interpreter(words, input);
  const isScript = (index: number): boolean => /^-[0-9lnpwa]*e$/i.test(words[index - 1]?.text ?? '');
  return edit(words.filter(({ text }, index) => !text.startsWith('-') && !isScript(index)));
}

const MOVE_THE_TREE = new Set('am apply bisect cherry-pick clean merge pull rebase revert'.split(' '));

export function git(words: Word[]): Behaviour {
  const global = splitArguments(words, ['C', 'c', 'git-dir', 'work-tree'], true);
  const [command, ...rest] = global.operands;
  return { kind: 'task', category: 'git', changes: changedBy(command?.text, rest), folder: valuesOf(global, 'C')[0] };
}

function changedBy(command: string | undefined, words: Word[]): Word[] {
  const args = splitArguments(words, ['s', 'source']);
  switch (command) {
    case 'checkout':
    case 'switch': {
      const dashes = words.findIndex(({ text }) => text === '--');
      if (dashes >= 0) return words.slice(dashes + 1);
      const onlyNamesBranch = /^-[bBcC]$/.test(words[0]?.text ?? '') && words.length === 2;
      return onlyNamesBranch ? [] : [UNNAMED_FILES];
    }
    case 'restore':
      return has(args, 'S', 'staged') && !has(args, 'W', 'worktree') ? [] : args.operands;
    case 'mv':
    case 'rm':
      return has(args, 'cached') ? [] : args.operands;
    case 'reset':
      return has(args, 'hard', 'merge', 'keep') ? [UNNAMED_FILES] : [];
    case 'stash':
      return ['list', 'show', 'drop', 'clear'].includes(args.operands[0]?.text ?? '') ? [] : [UNNAMED_FILES];
    default:
      return MOVE_THE_TREE.has(command ?? '') && !has(args, 'check', 'dry-run') ? [UNNAMED_FILES] : [];
  }
}
