import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { createWorld } from './world.ts';
import { lacks } from '../support/sshd.mjs';

const CASES = [
  ['fleetwatch sta', 'status'],
  ['fleetwatch --since 3d compl', 'completions'],
  ['fleetwatch --pop', '--popup'],
  ['fleetwatch status --tm', '--tmux'],
  ['fleetwatch --no-cache hooks unin', 'uninstall'],
  ['fleetwatch export --format mark', 'markdown'],
  ['fleetwatch export --format=mark', 'markdown'],
  ['fleetwatch --vendors cla', 'claude'],
  ['fleetwatch audit sample', 'sample.jsonl'],
];

describe.each([
  ['bash', ['bash', '--norc'], 'eval "$(fleetwatch completions bash)"'],
  ['zsh', ['zsh', '-f'], 'autoload compinit; compinit -u -D; source <(fleetwatch completions zsh)'],
  [
    'zsh',
    ['zsh', '-f'],
    'mkdir z; fleetwatch completions zsh > z/_fleetwatch; fpath+=(~/z); autoload compinit; compinit -u -D',
  ],
])('%s', (shell, command, setUp) => {
  test.skipIf(lacks(shell))(`completes after: ${setUp}`, async () => {
    const world = createWorld();
    world.write('sample.jsonl', '');
    const terminal = world.terminal(command);
    terminal.type(`${setUp}; echo rea''dy\r`);
    await terminal.waitFor('ready');
    for (const [typed, word] of CASES) {
      const line = typed.replace(/[^ =]+$/, word);
      terminal.type(`\x15${typed}\t`);
      expect(await terminal.waitFor(line)).toContain(line);
    }
  });
});

test.skipIf(lacks('fish'))('fish completes commands, flags and values', () => {
  const world = createWorld();
  world.write('sample.jsonl', '');
  const script = 'fleetwatch completions fish | source; for line in $argv; complete -C $line | head -n 1; end';
  const output = execFileSync('fish', ['-c', script, ...CASES.map(([typed]) => typed)], {
    env: world.env,
    cwd: world.home,
  });
  const offered = String(output)
    .trimEnd()
    .split('\n')
    .map((line) => line.replace(/^.*=|\t.*/g, ''));
  expect(offered).toEqual(CASES.map(([, word]) => word));
});
