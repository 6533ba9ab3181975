import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { createWorld } from './world.ts';

test.each([
  ['--nope', '--nope'],
  ['--jsno', 'Did you mean --json?'],
  ['--since soon', "'soon'"],
  ['--since', '--since'],
  ['--vendors codex,cursor', 'codex,cursor'],
  ['--host -oProxyCommand=x', '-oProxyCommand=x'],
  ['--no-local', '--no-local'],
  ['--popup --json', '--popup'],
  ['--notify --once', '--notify'],
  ['frobnicate', 'frobnicate'],
  ['constructor', 'constructor'],
  ['help frobnicate', 'frobnicate'],
  ['show', "'id'"],
  ['status extra', 'status'],
  ['--tmux next', '--tmux'],
  ['wait x --timeout 99w', '--timeout'],
  ['serve --port 70000', '70000'],
  ['export x --format pdf', 'pdf'],
  ['hooks remove', 'remove'],
  ['hooks install claude --host=', '--host'],
])('fleetwatch %s exits 2 with one line that names it', async (args, named) => {
  const { status, stdout, stderr } = await createWorld().run(args.split(' '));
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/^fleetwatch: .*\n$/);
  expect(stderr).toContain(named);
});

test('an id and a word from a list may be in any case, with the blanks that a paste or a CRLF file leaves', async () => {
  const world = createWorld();
  world.agent('abc1').finish();
  expect(JSON.parse((await world.run(['show', ' ABC1\r', '--json'])).stdout).session_id).toBe('abc1');
  expect((await world.run(['usage', '--by', 'Model'])).stdout).toBe(
    (await world.run(['usage', '--by', 'model'])).stdout,
  );
  expect((await world.run(['hooks', 'Status', 'Claude'])).stdout).toContain('settings.json');
});

test('--help and --version work even with a broken config file', async () => {
  const world = createWorld();
  world.configure('= =');
  expect(await world.run(['--version'])).toEqual({ status: 0, stdout: `${version}\n`, stderr: '' });
  expect((await world.run(['wait', '--help'])).stdout).toContain('--timeout');
  expect((await world.run(['completions', 'bash'])).status).toBe(0);
});

test("flags work on either side of the command's name, and a value is not taken for one", async () => {
  const world = createWorld();
  world.agent('one');
  expect((await world.run(['--tmux', '--vendors', 'claude', 'status'])).stdout).toMatch(/^#\[.*●1/);
  expect((await world.run(['status', '--vendors=codex'])).stdout).toBe('\n');
  expect(await world.rows(['--summary-command', 'status'])).toHaveLength(1);
});

test('--json prints [] for an empty home, and --export-json is the same flag', async () => {
  const world = createWorld();
  expect(await world.run(['--json'])).toEqual({ status: 0, stdout: '[]\n', stderr: '' });
  world.agent('one').ask('make');
  const exported = await world.run(['--export-json', '--no-model', '--summarize-all']);
  expect(exported).toEqual(await world.run(['--json']));
  expect(JSON.parse(exported.stdout)).toMatchObject([{ session_id: 'one', state: 'waiting', needs: 'run make' }]);
});

test('show --json prints the row that a prefix means, or says why it cannot', async () => {
  const world = createWorld();
  for (const id of ['abc1', 'abc2']) world.agent(id);
  expect(JSON.parse((await world.run(['show', 'abc2', '--json'])).stdout).session_id).toBe('abc2');
  expect(await world.run(['show', 'abc', '--json'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('abc1'),
  });
  expect(await world.run(['show', 'x', '--json'])).toMatchObject({ status: 1, stdout: '' });
});

test('--no-cache writes no cache', async () => {
  const world = createWorld();
  world.agent('one');
  await world.rows(['--no-cache'], { XDG_CACHE_HOME: `${world.home}/cache` });
  expect(existsSync(`${world.home}/cache`)).toBe(false);
  await world.rows([], { XDG_CACHE_HOME: `${world.home}/cache` });
  expect(existsSync(`${world.home}/cache/fleetwatch`)).toBe(true);
});

test('a host that is down is named, the other rows are printed, and the status is 3', async () => {
  const world = createWorld();
  world.refuseSsh();
  world.agent('one');
  const { status, stdout, stderr } = await world.run(['--json', '--host', 'box']);
  expect([status, JSON.parse(stdout).length]).toEqual([3, 1]);
  expect(stderr).toMatch(/^fleetwatch: box is down: .*refused.*\n$/);
  expect(await world.run(['status', '--host', 'box'])).toMatchObject({ status: 3, stdout: '●1 ?box\n' });
  expect((await world.run(['wait', 'other', '--host', 'box'])).status).toBe(3);
});

function inShell(script: string) {
  const world = createWorld();
  for (let index = 0; index < 100; index++) world.agent(`s${index}`, { pid: 1, prompt: 'word '.repeat(400) });
  return spawnSync('sh', ['-c', script], { env: world.env, encoding: 'utf8' });
}

test('a slow reader gets all of a large output', () => {
  const { stdout } = inShell('fleetwatch --json | { dd bs=1 count=1 2>/dev/null; sleep 0.3; cat; }');
  expect(stdout.length).toBeGreaterThan(128 * 1024);
  expect(JSON.parse(stdout)).toHaveLength(100);
});

test('a reader that leaves early gets no complaint', () => {
  expect(inShell('{ fleetwatch --json; echo $? >&2; } | head -n 1')).toMatchObject({ stdout: '[\n', stderr: '0\n' });
});

test.skipIf(!existsSync('/dev/full'))('a full disk gives one line and status 1', () => {
  const { status, stderr } = inShell('fleetwatch --json > /dev/full');
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^fleetwatch: cannot write the output: ENOSPC.*\n$/)]);
});

test('a command that keeps watching ends cleanly when its terminal hangs up', async () => {
  const terminal = createWorld().terminal(['fleetwatch', 'serve']);
  await terminal.waitFor('token=');
  terminal.hangUp();
  expect(await terminal.exited).toMatchObject({ exitCode: 0, signal: 0 });
});
