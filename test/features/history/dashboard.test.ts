// The past as the built dashboard shows it, in a real terminal.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld, eventually } from '../../cli/world.ts';
import { claudeFile, codexFile, uuidOf } from './transcripts.ts';

const [A, B] = [uuidOf(1), uuidOf(2)];
const MINUTE = 60_000;

function worldWith(files = {}, modifiedAt = Date.now()) {
  const world = createWorld();
  mkdirSync(join(world.home, '.claude/sessions'), { recursive: true });
  const add = (more, at = Date.now()) => {
    for (const [path, text] of Object.entries(more)) utimesSync(world.write(path, text), at / 1000, at / 1000);
  };
  add(files, modifiedAt);
  return { ...world, add };
}

test('/ finds the second prompt of a long session from last month, and Enter opens the timeline there', async () => {
  const at = Date.now() - 30 * 86_400_000;
  const commands = Array.from({ length: 500 }, (_, index) => ({ at, run: `echo step${index}` }));
  const world = worldWith(
    claudeFile(A, [{ at, prompt: 'first of all' }, { at, prompt: 'fix the doublecharge' }, ...commands], {
      cwd: '/src/billing',
    }),
    at,
  );
  world.agent('other');
  const screen = world.terminal(['fleetwatch']);
  await screen.waitFor('other');
  screen.type('/DoubleCh');
  await screen.waitFor(/billing.*you +fix the doublecharge/);
  screen.type('\r');
  await screen.waitFor(/enter details/);
  screen.type('\r');
  await screen.waitFor(/502 in all[^]*›.*you +fix the doublecharge/);
  expect(screen.screen()).not.toContain('step499');
  screen.type('\x1b');
  await screen.waitFor(/enter details/);
  screen.type('\x1b');
  await screen.waitFor((text) => text.includes('other') && !text.includes('billing'));
});

test("/ finds what a subagent's subagent said last month", async () => {
  const at = Date.now() - 30 * 86_400_000;
  const rollout = (digit, parent, steps) => {
    const [[path, text]] = Object.entries(codexFile(uuidOf(digit), steps, { cwd: '/src/billing' }));
    return { [path]: parent ? text.replace('"cwd"', `"parent_thread_id":"${uuidOf(parent)}","cwd"`) : text };
  };
  const filler = Array.from({ length: 250 }, (_, index) => ({ at, run: `echo step${index}` }));
  const world = worldWith(
    {
      ...rollout(1, undefined, [{ at, prompt: 'first of all' }]),
      ...rollout(2, 1, [{ at, reply: 'handed on' }]),
      ...rollout(3, 2, [{ at, run: 'grep doublecharge' }, ...filler]),
    },
    at,
  );
  world.agent('other');
  const screen = world.terminal(['fleetwatch']);
  await screen.waitFor('other');
  screen.type('/doublecharge');
  expect(await screen.waitFor(/grep doublecharge/)).toMatch(/billing.*grep doublecharge/);
});

test('the timeline scrolls back past what the fold keeps, and an old entry opens', async () => {
  const at = Date.now() - MINUTE;
  const commands = Array.from({ length: 300 }, (_, index) => ({
    at,
    run: `echo step${index}`,
    output: `printed${index}.`,
  }));
  const screen = worldWith(claudeFile(A, commands)).terminal(['fleetwatch']);
  await screen.waitFor('shop');
  screen.type('\r');
  await screen.waitFor('the last 200 of 300');
  screen.type('g');
  await screen.waitFor(/›.*echo step0 /);
  screen.type('\r');
  await screen.waitFor('printed0.');
  expect(screen.screen()).toContain('echo step0');
});

test("what happened while it was closed is new, summed up and listed, with today's cost", async () => {
  const world = worldWith();
  const [finishing, failing, asking] = ['finishing', 'failing', 'asking'].map((id) => world.agent(id));
  const first = world.terminal(['fleetwatch']);
  await first.waitFor('3 active');
  expect(first.screen()).not.toContain('since you left');
  first.type('q');
  await first.exited;

  finishing.finish('All merged.');
  failing.fail('Overloaded');
  asking.ask('rm -r build');
  world.add(
    codexFile(B, [
      { at: Date.now(), prompt: 'go' },
      { at: Date.now(), reply: 'Priced.', tokens: 100_000 },
    ]),
  );
  const second = world.terminal(['fleetwatch']);
  await second.waitFor(/since you left at \d\d:\d\d: 2 finished, 1 failed; 1 agent waited/);
  expect(second.screen()).toMatch(/2 new.*today \$0\.13/);
  second.type('t');
  await second.waitFor(/you said +do it[^]*you left at[^]*finished +Priced/);
  for (const event of [/finished +All merged\./, /failed +Overloaded/, /is waiting +run rm -r build/])
    expect(second.screen().split('you left at')[1]).toMatch(event);
});

test('R resumes in a new tmux window, and offers the repository when the folder is gone', async () => {
  const world = worldWith();
  const [repository, report] = [join(world.home, 'shop'), join(world.home, 'resumed')];
  world.write('shop/.git/HEAD', 'ref: refs/heads/main\n');
  const worktree = join(repository, ".worktrees/it's $(gone)");
  mkdirSync(worktree, { recursive: true });
  world.add(
    claudeFile(
      A,
      [
        { at: Date.now(), prompt: 'go' },
        { at: Date.now(), reply: 'ok' },
      ],
      { cwd: worktree },
    ),
  );
  world.program('claude', `echo "$PWD $*" > '${report}'`);
  const server = world.tmuxServer();
  const screen = world.terminal(['fleetwatch'], server.env);
  const resumed = () => existsSync(report) && readFileSync(report, 'utf8');
  await screen.waitFor('R resume');
  expect(server.tmux('list-windows').split('\n')).toHaveLength(1);
  screen.type('R');
  await eventually(resumed).toBe(`${worktree} --resume ${A}\n`);

  await screen.waitFor('Resumed in a new tmux window.');
  rmSync(worktree, { recursive: true });
  screen.type('R');
  await screen.waitFor('Its folder is gone. Resume in ~/shop?');
  screen.type('\r');
  await eventually(resumed).toBe(`${repository} --resume ${A}\n`);
});

test("R resumes a remote session in that host's own tmux, which it starts if need be", async () => {
  const world = worldWith();
  const report = join(world.home, 'resumed');
  world.add(claudeFile(A, [{ at: Date.now(), reply: 'ok' }], { cwd: world.home }));
  world.program('claude', `echo "$PWD $* $TMUX" > '${report}'; exec sleep 60`);
  const server = world.tmuxServer();
  const hostSocket = join(world.home, `tmux-${process.getuid()}/default`);
  onTestFinished(() => void spawnSync('tmux', ['-S', hostSocket, 'kill-server']));
  const screen = world.terminal(['fleetwatch', '--no-local', '--exec', 'box=env -u TMUX'], server.env);
  await screen.waitFor('R resume');
  screen.type('R');
  await screen.waitFor('Resumed in a new tmux window.');
  await eventually(() => existsSync(report) && readFileSync(report, 'utf8')).toContain(
    `${world.home} --resume ${A} ${hostSocket},`,
  );
  expect(server.tmux('list-windows', '-F', '#{window_name}')).toContain('box');
});
