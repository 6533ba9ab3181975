import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { noticeFor } from '../../../src/features/notify/notice.ts';
import { protocolFor, sequenceFor, throughTmux } from '../../../src/features/notify/protocols.ts';
import { runUserCommand } from '../../../src/machine/user-command.ts';
import { waiting } from '../../cli/states.ts';
import { createWorld, SOON, hostile } from '../../cli/world.ts';
import { lacks } from '../../support/sshd.mjs';

test.each([
  ['xterm-256color', '\x1b]9;codex in shop@box needs you: a;b\x1b\\\x07'],
  ['xterm-kitty', '\x1b]99;;codex in shop@box needs you: a;b\x1b\\\x07'],
  ['foot', '\x1b]777;notify;codex in shop@box needs you;a,b\x1b\\\x07'],
])('%s gets its own sequence, and a bell', (terminal, sequence) => {
  const notice = noticeFor(waiting('shop', 'a;\x1b[0m\x07b', { host: 'box' }), { kind: 'request' }, 'shop');
  expect(sequenceFor(notice, protocolFor(terminal))).toBe(sequence);
});

test('tmux is asked to pass on the notice, and rings the bell itself', () => {
  expect(sequenceFor({ line: 'hi', title: '', body: '' }, 'osc9', throughTmux)).toBe(
    '\x1bPtmux;\x1b\x1b]9;hi\x1b\x1b\\\x1b\\\x07',
  );
});

test('a command that hangs is ended with all that it started', async () => {
  const running = runUserCommand({ line: 'sleep 600 | cat', env: process.env, timeout: 50 }, 'x'.repeat(1_000_000));
  await expect(running).rejects.toThrow('took more than');
});

/** Resolves once the watcher has had its first look, after which changes are news. */
async function watching(world, args, env = {}) {
  const watcher = world.start(['--json', '--follow', ...args], env);
  await expect.poll(() => watcher.lines().length, SOON).toBeGreaterThan(0);
  return watcher;
}

test("the user's command gets the row on stdin, once, and a hostile prompt stays text", async () => {
  const world = createWorld();
  const mark = `${world.home}/ran`;
  world.agent('old').ask('make');
  const agent = world.agent('fresh', { prompt: hostile(mark) });
  const log = world.write('log', '');
  const lines = () => readFileSync(log, 'utf8').split('\n').slice(0, -1);
  await watching(world, ['--notify-command', 'printf "%s\\n" "$(cat)" "$FLEETWATCH_EVENT $FLEETWATCH_BODY" >> ~/log']);
  agent.ask(hostile(mark));
  await expect.poll(lines, SOON).toHaveLength(2);
  agent.finish('All done.');
  await expect.poll(() => lines().at(-1), SOON).toBe('finish All done.');

  const [row, words] = lines();
  expect(lines()).toHaveLength(4);
  expect(JSON.parse(row)).toMatchObject({
    session_id: 'fresh',
    state: 'waiting',
    last_user: expect.stringContaining('#(touch'),
  });
  expect(words).toMatch(/^request run #\{pane_id\} #\(touch \P{Cc}*$/u);
  expect(existsSync(mark)).toBe(false);
});

test('with no terminal, --notify prints each notice as a line', async () => {
  const world = createWorld();
  const agent = world.agent('shop');
  const watcher = world.start(['--notify']);
  // It gives no sign of its first look, and what comes before that is no news.
  while (watcher.lines().length === 0 && watcher.child.exitCode === null) {
    agent.prompt('again').finish('Shipped.');
    await new Promise((resolve) => setTimeout(resolve, 1500));
  }
  expect(watcher.lines()[0]).toBe('claude in shop finished: Shipped.');
});

test.skipIf(lacks('tmux'))(
  'in tmux, a notice reaches the terminal from a hidden window, unless its pane is in view',
  async () => {
    const world = createWorld();
    const server = world.tmuxServer();
    const [inView, hidden] = ['viewed', 'hidden'].map((id) => server.agentIn(id, 'new-window'));
    const client = await server.attach();
    const dashboard = server.tmux('new-window', '-d', '-P', 'fleetwatch --notify');
    server.tmux('select-window', '-t', inView.pane);
    await expect.poll(() => server.tmux('capture-pane', '-p', '-t', dashboard), SOON).toContain('hidden');

    const notices = () =>
      client
        .output()
        .split('\x1b]9;')
        .slice(1)
        .map((rest) => rest.split('\x1b\\\x07')[0]);
    inView.ask('make');
    hidden.ask(hostile(`${world.home}/ran`));
    await expect.poll(notices, SOON).toHaveLength(1);
    hidden.finish();
    await expect.poll(() => notices().at(-1), SOON).toBe('claude in hidden finished: Done.');
    expect(notices().slice(0, -1)).toEqual([
      expect.stringMatching(/^claude in hidden needs you: run #\{pane_id\} #\(touch \P{Cc}*$/u),
    ]);
    expect(existsSync(`${world.home}/ran`)).toBe(false);
  },
);
