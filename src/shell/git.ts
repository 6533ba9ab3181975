import { has, splitArguments, valuesOf } from './options.ts';
import { UNNAMED, type Role } from './role.ts';
import type { Word } from './words.ts';

const MOVE_THE_TREE = new Set('am apply bisect cherry-pick clean merge pull rebase revert'.split(' '));

export function git(words: Word[]): Role {
  const global = splitArguments(words, ['C', 'c', 'git-dir', 'work-tree'], true);
  const [command, ...rest] = global.operands;
  return { kind: 'worker', category: 'git', changes: changedBy(command?.text, rest), folder: valuesOf(global, 'C')[0] };
}

function changedBy(command: string | undefined, words: Word[]): Word[] {
  const args = splitArguments(words, ['s', 'source']);
  switch (command) {
    case 'checkout':
    case 'switch': {
      const dashes = words.findIndex(({ text }) => text === '--');
      if (dashes >= 0) return words.slice(dashes + 1);
      const onlyNamesBranch = /^-[bBcC]$/.test(words[0]?.text ?? '') && words.length === 2;
      return onlyNamesBranch ? [] : [UNNAMED];
    }
    case 'restore':
      return has(args, 'S', 'staged') && !has(args, 'W', 'worktree') ? [] : args.operands;
    case 'mv':
    case 'rm':
      return has(args, 'cached') ? [] : args.operands;
    case 'reset':
      return has(args, 'hard', 'merge', 'keep') ? [UNNAMED] : [];
    case 'stash':
      return ['list', 'show', 'drop', 'clear'].includes(args.operands[0]?.text ?? '') ? [] : [UNNAMED];
    default:
      return MOVE_THE_TREE.has(command ?? '') && !has(args, 'check', 'dry-run') ? [UNNAMED] : [];
  }
}
