import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { quoteArgv } from '../../src/shell/quote.ts';
import { typedCommand } from '../../src/shell/typed.ts';

test.each([
  [['/bin/bash', '-lc', 'ls | head'], 'ls | head'],
  [['zsh', '-l', '-c', 'ls'], 'ls'],
  [['rg', '-n', 'two words', ''], "rg -n 'two words' ''"],
  [['bash', '-c', 'echo $1', 'sh', 'x'], "bash -c 'echo $1' sh x"],
  [['bash', 'deploy.sh'], 'bash deploy.sh'],
  [[], ''],
  ["/bin/zsh -lc 'git status'", 'git status'],
  ['/bin/bash -lc "sed -n \'1,9p\' \\"a b\\""', 'sed -n \'1,9p\' "a b"'],
  ["bash -lc 'echo '\"'\"'hi'\"'\"", "echo 'hi'"],
  ['/bin/bash -lc ls', 'ls'],
  ['ls -l', 'ls -l'],
])('%j is typed as %j', (command, typed) => {
  expect(typedCommand(command)).toBe(typed);
});

test.each(["bash -c 'ls'; rm -rf x", "bash -c 'ls' > x", "bash -c 'ls' &", 'bash -c "ls $(rm x)"', "ssh -c 'ls'"])(
  '%j is left whole, since unwrapping would hide part of it',
  (command) => {
    expect(typedCommand(command)).toBe(command);
  },
);

test('a real shell splits a quoted argv back into the same words', () => {
  const words = ['', "it's", '"a b"', '$HOME', '`id`', '*', '~', 'a\nb', '\\', '#x', '=x', '!', 'é'];
  const printed = execFileSync('sh', ['-c', quoteArgv(['printf', '%s\\0', ...words])], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});
