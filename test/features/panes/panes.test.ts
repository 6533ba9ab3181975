import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createWorld, SOON, hostile } from '../../cli/world.ts';
import { lacks, startSshd } from '../../support/sshd.mjs';

/** Two agents in a session that no terminal shows: one in the inactive pane of a hidden window, which asked first. */
function twoWaiting(server) {
  const second = server.agentIn('second', 'new-session', '-s', 'work');
  server.tmux('new-window', '-d', '-t', 'work:5');
  const first = server.agentIn('first', 'split-window', '-t', 'work:5');
  server.agentIn('busy', 'new-window', '-t', 'work:6');
  return [first.ask('one'), second.ask('two')];
}

describe.skipIf(lacks('tmux'))('going to a pane', () => {
  test('next goes to the longest wait, and round the others', async () => {
    const world = createWorld();
    const server = world.tmuxServer();
    const [first, second] = twoWaiting(server);
    await server.attach();
    for (const { pane } of [first, second, first]) {
      expect(await world.run(['next'], server.env)).toEqual({ status: 0, stdout: '', stderr: '' });
      expect(server.shown()).toBe(pane);
    }
    server.tmux('switch-client', '-t', 'desk');
    await world.run(['next'], server.env);
    expect(server.shown()).toBe(first.pane);
  });

  test("the manual's tmux.conf counts, goes to the next wait, and pops up", async () => {
    const world = createWorld();
    const server = world.tmuxServer();
    const [first, second] = twoWaiting(server);
    const manual = readFileSync(new URL('../../../docs/commands.md', import.meta.url), 'utf8');
    server.tmux('source-file', world.write('tmux.conf', /```tmux\n([^`]*)```/.exec(manual)[1]));
    const client = await server.attach();
    await client.waitFor('◆2 ●1');
    client.type('\x02N');
    await expect.poll(server.shown, SOON).toBe(first.pane);

    client.type('\x02a');
    await client.waitFor('run two');
    client.type('j');
    await client.waitFor(/›.*second/);
    client.type('o');
    await client.waitFor((screen) => screen.includes('pane of second') && !screen.includes('run two'));
    expect(server.shown()).toBe(second.pane);
    for (const { pane } of [first, second])
      expect(server.tmux('capture-pane', '-p', '-t', pane)).toMatch(/^pane of \w+$/);
  });

  test('o goes from the dashboard to the pane, and the dashboard stays', async () => {
    const server = createWorld().tmuxServer();
    const [first] = twoWaiting(server);
    const client = await server.attach();
    const dashboard = server.tmux('new-window', '-t', 'desk:9', '-P', 'fleetwatch');
    await client.waitFor('run one');
    client.type('o');
    await expect.poll(server.shown, SOON).toBe(first.pane);
    expect(server.tmux('capture-pane', '-p', '-t', dashboard)).toContain('run one');
  });

  test('outside tmux, o attaches, and the dashboard comes back on detach', async () => {
    const world = createWorld();
    const server = world.tmuxServer();
    const [first] = twoWaiting(server);
    const terminal = world.terminal(['fleetwatch']);
    await terminal.waitFor('run one');
    terminal.type('o');
    await terminal.waitFor('pane of first');
    expect(server.shown()).toBe(first.pane);
    terminal.type('\x02d');
    await terminal.waitFor('run one');
    terminal.type('q');
    expect((await terminal.exited).exitCode).toBe(0);
  });

  async function visitsThroughOneWindow(world, far, args = []) {
    const own = world.tmuxServer();
    const [first, second] = twoWaiting(far);
    const client = await own.attach();
    for (const [name, { pane }] of [
      ['first', first],
      ['second', second],
      ['first', first],
    ]) {
      expect(await world.run(['next', ...args], own.env)).toMatchObject({ status: 0, stderr: '' });
      await client.waitFor(`pane of ${name}`);
      await expect.poll(far.shown, SOON).toBe(pane);
    }
    return own.tmux('list-windows', '-a', '-F', '#{window_name}').split('\n').slice(1);
  }

  test('a pane of another server opens in one window, which is used again', async () => {
    const world = createWorld();
    expect(await visitsThroughOneWindow(world, world.tmuxServer("it's #{far};"))).toEqual(['local']);
  });

  test.skipIf(lacks('sshd', 'ssh'))('a remote pane opens in one window, whatever ssh runs at a login', async () => {
    const [near, far] = [createWorld(), createWorld()];
    const host = await startSshd({ home: far.home });
    onTestFinished(host.stop);
    host.configureClient('RemoteCommand tmux attach');
    near.program('ssh', `exec '${host.file('ssh')}' "$@"`);
    expect(await visitsThroughOneWindow(near, far.tmuxServer("it's $(far)"), ['--host', '#{box}=box'])).toEqual([
      '#{box}',
    ]);
  });

  test('a window whose ssh fails stays open with the reason', async () => {
    const [near, far] = [createWorld(), createWorld()];
    near.program('ssh', `test "$1" = -t && { echo no terminals here; exit 255; }; HOME='${far.home}' exec sh`);
    twoWaiting(far.tmuxServer());
    const own = near.tmuxServer();
    const client = await own.attach();
    await near.run(['next', '--host', 'box'], own.env);
    expect(await client.waitFor('press Enter')).toContain('no terminals here');
  });

  test('a finish stops being new once next has gone there, or status finds its pane in view', async () => {
    const world = createWorld();
    const server = world.tmuxServer();
    const [one, two] = ['one', 'two'].map((id) => server.agentIn(id, 'new-window'));
    await server.attach();
    const status = async () => (await world.run(['status'], server.env)).stdout.trim();
    await status();
    for (const agent of [one, two]) agent.finish();
    expect(await status()).toBe('✓2');
    server.tmux('select-window', '-t', one.pane);
    expect(await status()).toBe('✓1');
    await world.run(['next'], server.env);
    expect(server.shown()).toBe(two.pane);
    server.tmux('select-window', '-t', 'desk:0');
    expect(await status()).toBe('');
  });

  test('with no pane to go to, next names a session that has a concern, and fails only for a wait', async () => {
    const world = createWorld();
    const agent = world.agent('stuck');
    world.write('.config/fleetwatch/config.toml', 'stalled_after = "1s"\n');
    await expect
      .poll(() => world.run(['next']), { timeout: 30_000 })
      .toMatchObject({ status: 0, stdout: expect.stringContaining('stuck needs you.') });
    agent.ask('make');
    expect(await world.run(['next'])).toMatchObject({ status: 1, stdout: expect.stringContaining('stuck needs you.') });
  });

  test("with no pane to go to, next says so in tmux's status line, where a hostile name stays text", async () => {
    const world = createWorld();
    const server = world.tmuxServer();
    server.tmux('set', '-g', 'display-time', '0');
    const client = await server.attach();
    expect((await world.run(['next'], server.env)).status).toBe(0);
    await client.waitFor('Nothing needs you.');

    world.agent('loose', { cwd: `/work/${hostile('ran').replace('\\', '')}` }).ask('make');
    expect((await world.run(['next'], server.env)).status).toBe(1);
    await client.waitFor(`#{pane_id} #(touch ran) #[bg=red] $(touch ran) \`touch ran\` "'; %Y`);
    expect(existsSync(`${world.home}/ran`)).toBe(false);
  });
});

test.skipIf(lacks('tmux'))('c copies the resume command of a session that has exited', async () => {
  const world = createWorld();
  const server = world.tmuxServer();
  world.agent('gone').finish().exit();
  const client = await server.attach();
  server.tmux('new-window', 'fleetwatch');
  await client.waitFor('gone');
  client.type('o');
  const command = 'cd /work/gone && claude --resume gone';
  await client.waitFor(command);
  client.type('c');
  await expect.poll(() => server.tmux('list-buffers', '-F', '#{buffer_sample}'), SOON).toBe(command);
  await expect.poll(client.output, SOON).toContain(`;${Buffer.from(command).toString('base64')}`);
});
