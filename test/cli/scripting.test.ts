import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { writeContract } from '../../scripts/contract.mjs';
import { builtCli } from '../support/built.ts';
import { createWorld, SOON, hostile } from './world.ts';

describe('status', () => {
  test('counts what needs you, and holds no transcript text', async () => {
    const world = createWorld();
    world.agent('a', { prompt: hostile('x'), cwd: '/#(touch x)' }).ask(hostile('x'));
    world.agent('b').ask('make');
    world.agent('c').fail('API Error: 429');
    world.agent('d');
    world.agent('e').finish();
    expect(await world.run(['status'])).toEqual({ status: 0, stdout: '◆2 ✗1 ●1\n', stderr: '' });
    const { stdout } = await world.run(['status', '--tmux']);
    expect(stdout.replace(/#\[[\w=,]+\]/g, '')).toBe('◆2 ✗1 ●1\n');
  });

  test('counts a turn that finished between two runs as new, until the next prompt', async () => {
    const world = createWorld();
    const agent = world.agent('a');
    const status = async () => (await world.run(['status'])).stdout;
    expect(await status()).toBe('●1\n');
    agent.finish();
    expect([await status(), await status()]).toEqual(['✓1\n', '✓1\n']);
    agent.prompt('more');
    expect(await status()).toBe('●1\n');
  });
});

describe('wait', () => {
  test.each([
    ['finish', 0, 'Finished its turn: text.\n'],
    ['ask', 10, 'Waiting: run text.\n'],
    ['fail', 11, 'Stopped on an error: text.\n'],
  ])('blocks while the session is active, and after a %s exits %i', async (step, status, stdout) => {
    const world = createWorld();
    const agent = world.agent('abcdef');
    const waiter = world.start(['wait', 'abc']);
    expect((await world.run(['wait', 'abc', '--timeout', '0.5'])).status).toBe(124);
    expect(waiter.child.exitCode).toBeNull();
    agent[step]('text');
    expect(await waiter.ended).toEqual({ status, stdout, stderr: '' });
  });

  test('exits 11 when the agent is killed in mid-turn', async () => {
    const world = createWorld();
    world.agent('abcdef');
    process.kill((await world.rows())[0].pid, 'SIGKILL');
    expect(await world.run(['wait', 'abcdef'])).toMatchObject({ status: 11, stdout: 'Stopped in mid-turn.\n' });
  });

  test('says so if the transcript could be read only in part', async () => {
    const world = createWorld();
    world.write('.codex/sessions/rollout-2026-01-01T00-00-00-abcdef.jsonl.zst', 'no archive');
    expect((await world.run(['wait', 'abcdef'])).stderr).toMatch(/^fleetwatch: .*(zst|archive|compress)/);
  });

  test('returns at once for a session at rest, however old, and refuses an unknown one', async () => {
    const world = createWorld();
    world.agent('abcdef').finish().exit();
    const { status, stdout } = await world.run(['wait', 'abcdef', '--json', '--since', '1ms']);
    expect([status, JSON.parse(stdout).state]).toEqual([0, 'done']);
    expect(await world.run(['wait', 'zzz'])).toMatchObject({ status: 1, stderr: expect.stringContaining('zzz') });
  });
});

test('show prints the rest of a session when git does not answer, and says so', async () => {
  const world = createWorld();
  world.write('shop/.git/HEAD', 'ref: refs/heads/main\n');
  world.write('bin/git', '#!/bin/sh\nexec sleep 600\n', 0o755);
  world.agent('abcdef', { cwd: join(world.home, 'shop') }).finish('All done.');
  expect(await world.run(['show', 'abcdef'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('All done.'),
    stderr: expect.stringContaining('git is slow'),
  });
});

test('a git that hangs does not outlive a show that is ended by a signal', async () => {
  const world = createWorld();
  world.write('shop/.git/HEAD', 'ref: refs/heads/main\n');
  world.write('bin/git', '#!/bin/sh\nsleep 1; echo $$ >> "$HOME/hung"; exec sleep 600\n', 0o755);
  world.agent('abcdef', { cwd: join(world.home, 'shop') }).finish('All done.');
  const [show, hung] = [world.start(['show', 'abcdef']), join(world.home, 'hung')];
  await expect.poll(() => existsSync(hung) && readFileSync(hung, 'utf8'), SOON).toMatch(/\n/);
  show.child.kill('SIGTERM');
  await show.ended;
  const pids = readFileSync(hung, 'utf8').trim().replaceAll('\n', ',');
  // A zombie has ended, though nobody has collected it.
  await expect.poll(() => String(spawnSync('ps', ['-o', 'stat=', '-p', pids]).stdout), SOON).not.toMatch(/^ *[^Z\s]/m);
});

test('--json --follow prints each row, then only those that change, and ends cleanly on a signal', async () => {
  const world = createWorld();
  const [busy] = [world.agent('busy'), world.agent('quiet').finish()];
  const follower = world.start(['--json', '--follow']);
  const rows = (id) =>
    follower
      .lines()
      .map((line) => JSON.parse(line))
      .filter((row) => row.session_id === id);
  await expect.poll(() => follower.lines().length, SOON).toBe(2);
  busy.ask('make');
  await expect.poll(() => rows('busy').at(-1), SOON).toMatchObject({ state: 'waiting', needs: 'run make' });
  busy.exit();
  rmSync(busy.transcript);
  await expect.poll(() => rows('busy').at(-1), SOON).toMatchObject({ state: 'done', needs: null, request: null });
  follower.child.kill('SIGTERM');
  expect(await follower.ended).toMatchObject({ status: 0, stderr: '' });
  expect(rows('quiet')).toHaveLength(1);
});

test('--json --follow also ends cleanly while a notice command is running', async () => {
  const world = createWorld();
  const agent = world.agent('busy');
  const follower = world.start(['--json', '--follow', '--notify-command', 'touch "$HOME/ran"; sleep 600']);
  await expect.poll(() => follower.lines().length, SOON).toBeGreaterThan(0);
  agent.ask('make');
  await expect.poll(() => existsSync(join(world.home, 'ran')), SOON).toBe(true);
  follower.child.kill('SIGTERM');
  expect((await follower.ended).status).toBe(0);
});

test('serve prints a URL that gives the --json array, and says so if its port is taken', async () => {
  const world = createWorld();
  world.agent('one').ask('make');
  const server = world.start(['serve', '--port', '0']);
  await expect.poll(() => server.seen.stdout, SOON).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\S*\?token=\w{32,}\n$/);
  const url = new URL(server.seen.stdout);
  expect(await (await fetch(url)).json()).toEqual(await world.rows());
  expect(await world.run(['serve', '--port', url.port])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('in use'),
  });
  server.child.kill('SIGINT');
  expect((await server.ended).status).toBe(0);
});

test('the published schema passes real rows and refuses a wrong one, and the published type compiles', async () => {
  const world = createWorld();
  const schema = z.fromJSONSchema(JSON.parse((await world.run(['schema'])).stdout));
  const rows = await world.rows(['--demo']);
  expect(rows.length).toBeGreaterThan(5);
  for (const row of rows) expect(schema.safeParse(row).error).toBeUndefined();
  expect(schema.safeParse({ ...rows[0], subagents: [{ ...rows[0], state: 'busy' }] }).success).toBe(false);

  await writeContract(dirname(builtCli));
  const use = `import type { Row } from '${dirname(builtCli)}/row.js';\nexport const rows: Row[] = ${JSON.stringify(rows)};`;
  const tsc = join(import.meta.dirname, '../../node_modules/.bin/tsc');
  execFileSync(tsc, ['--noEmit', '--strict', world.write('use.ts', use)], { cwd: world.home });
});

describe('summaries', () => {
  const model = (world) => world.program('model', 'cat >> "$HOME/asked"; printf "\\033[1mIt needs\\nyou.\\n"');

  test('only rows that need attention are sent, masked, and each once', async () => {
    const world = createWorld();
    const key = `ghp_${'a1B2c3'.repeat(6)}`;
    world.agent('asks', { prompt: `use ${key}` }).ask(hostile(`${world.home}/ran`));
    world.agent('works', { prompt: 'private' });
    world.configure(`[summary]\ncommand = "${model(world)}"`);
    const summaries = async (...args) => (await world.rows(args)).map(({ summary }) => summary);
    expect((await summaries('--no-model'))[0]).toMatch(/^Waiting: run/);
    expect(existsSync(`${world.home}/asked`)).toBe(false);

    expect([await summaries(), await summaries()]).toEqual(Array(2).fill(['It needs you.', 'Thinking.']));
    const asked = readFileSync(`${world.home}/asked`, 'utf8');
    expect(asked.match(/"last_user": .*/g)).toEqual([expect.stringContaining('use [redacted]')]);
    expect(existsSync(`${world.home}/ran`)).toBe(false);
    expect(await summaries('--summarize-all')).toEqual(['It needs you.', 'It needs you.']);
  });

  test("the command's own session is no row", async () => {
    const world = createWorld();
    world.agent('asks').ask('make');
    const [{ summary: cwd }] = await world.rows(['--summary-command', 'pwd -P']);
    world.agent('own', { cwd });
    expect((await world.rows()).map((row) => row.session_id)).toEqual(['asks']);
  });

  test('the demo runs the configured command only if a flag asks', async () => {
    const world = createWorld();
    world.configure(`[summary]\ncommand = "${model(world)}"`);
    await world.rows(['--demo']);
    expect(existsSync(`${world.home}/asked`)).toBe(false);
    expect((await world.rows(['--demo', '--summarize-all', '--vendors', 'codex'])).at(-1).summary).toBe(
      'It needs you.',
    );
  });

  test('s in the dashboard asks for one, and keys work while the command runs', async () => {
    const world = createWorld();
    world.agent('works');
    const slow = 'touch ~/started; until test -e ~/go; do sleep 0.1; done; echo It is busy.';
    const terminal = world.terminal(['fleetwatch', '--summary-command', slow]);
    await terminal.waitFor('works');
    terminal.type('s');
    await expect.poll(() => existsSync(`${world.home}/started`), SOON).toBe(true);
    terminal.type('\r');
    await terminal.waitFor('Timeline');
    world.write('go', '');
    expect(await terminal.waitFor('It is busy.')).toContain('Summary');
  });

  test('a command that fails is named, and the row keeps its own sentence', async () => {
    const world = createWorld();
    world.agent('asks').ask('make');
    const { status, stdout, stderr } = await world.run(['--json', '--summary-command', 'echo no key >&2; exit 4']);
    expect([status, JSON.parse(stdout)[0].summary]).toEqual([0, 'Waiting: run make.']);
    expect(stderr).toBe('fleetwatch: the summary command ended with status 4: no key\n');
  });
});
