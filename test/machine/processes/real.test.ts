import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createInspector } from '../../../src/machine/processes/index.ts';
import { localSource } from '../../../src/machine/source/local.ts';

const lacks = (program) => !process.env.CI && spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0;
const PATIENTLY = { timeout: 30_000 };

/** A inspector of this machine that can reach no tmux server but those under its own folder. */
async function probeHere() {
  // A socket's path must be short, which macOS's own temporary folder is not.
  const folder = realpathSync(mkdtempSync('/tmp/presence-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const env = { PATH: process.env.PATH, HOME: folder, TMUX_TMPDIR: folder, LC_ALL: 'C' };
  const source = localSource(env);
  const isAllowed = (command) => command[0] !== 'tmux' || command.some((word) => word.startsWith(folder));
  const fenced = {
    ...source,
    run: (commands) => source.run(commands.map((command) => (isAllowed(command) ? command : ['false']))),
  };
  const inspector = createInspector(fenced, await source.connect(), ['@session']);
  const start = (program, ...args) => {
    const child = spawn(program, args, { cwd: folder, env, detached: true, stdio: 'ignore' });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  };
  const find = async (wanted) => {
    await inspector.refresh('all');
    return (await inspector.processes()).find(wanted);
  };
  return { folder, env, source, inspector, start, find };
}

test('a real process is seen with its start, folder and environment, until it is killed', async () => {
  const { folder, inspector, start, find } = await probeHere();
  await inspector.processes();
  const before = Date.now();
  const child = start(process.execPath, '-e', 'setInterval(Date,1000)');
  const after = Date.now();
  const found = await find(({ pid }) => pid === child.pid);
  expect(found).toMatchObject({ parentPid: process.pid, argv: [process.execPath, '-e', 'setInterval(Date,1000)'] });
  expect(found.startedAt).toBeGreaterThan(before - 1001);
  expect(found.startedAt).toBeLessThan(after + 1001);
  expect((await inspector.details([found])).get(child.pid)).toMatchObject({ cwd: folder, env: { HOME: folder } });

  child.kill('SIGKILL');
  await expect.poll(() => find(({ pid }) => pid === child.pid), PATIENTLY).toBeUndefined();
});

test('a killed process that nobody reaps is gone', async () => {
  const { inspector, start, find } = await probeHere();
  const parent = start('sh', '-c', 'sleep 60 & exec sleep 61');
  const isChild = ({ parentPid, argv }) => parentPid === parent.pid && argv[0] === 'sleep';
  await expect.poll(() => find(isChild), PATIENTLY).toBeDefined();
  const child = await find(isChild);
  await inspector.details([child]);
  process.kill(child.pid, 'SIGKILL');
  await expect.poll(() => find(isChild), PATIENTLY).toBeUndefined();
});

test.skipIf(process.platform !== 'linux' || lacks('flock'))('a real lock is held until its holder dies', async () => {
  const { folder, source, inspector, start } = await probeHere();
  const path = join(folder, 'thread.lock');
  const holder = start('flock', '--no-fork', path, 'sleep', '60');
  const holders = async () => {
    await inspector.refresh('all');
    return inspector.lockHolders((await source.stat([path])).filter(Boolean));
  };
  await expect.poll(holders, PATIENTLY).toEqual(new Map([[path, holder.pid]]));
  start('flock', '--no-fork', '--shared', path, 'true');
  expect(await holders()).toEqual(new Map([[path, holder.pid]]));
  holder.kill('SIGKILL');
  await expect.poll(holders, PATIENTLY).toEqual(new Map());
});

test.runIf(process.platform === 'darwin')("on a Mac, the real lsof says who has a lock's file open", async () => {
  const { folder, source, inspector, start, find } = await probeHere();
  const path = join(folder, 'thread.lock');
  const holder = start(process.execPath, '-e', 'fs.openSync(process.argv[1], "w"); setTimeout(() => {}, 60_000)', path);
  const holders = async () => {
    const suspects = [await find(({ pid }) => pid === holder.pid)].filter(Boolean);
    return inspector.lockHolders((await source.stat([path])).filter(Boolean), { suspects, sign: '' });
  };
  await expect.poll(holders, PATIENTLY).toEqual(new Map([[path, holder.pid]]));
});

test.skipIf(lacks('tmux'))(
  'real panes keep their UTF-8 in the C locale, on a socket that only its server names',
  async () => {
    const { folder, env, inspector, find } = await probeHere();
    expect(await inspector.panes()).toEqual([]);
    expect(existsSync(join(folder, `tmux-${process.getuid()}`, 'default'))).toBe(false);

    const socket = join(folder, 'own');
    const tmux = (...args) => execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args], { env });
    tmux('new-session', '-d', '-s', 'pay', '-n', 'api', "printf '\\033]2;⠋ é | x\\007Allow? ✋'; exec sleep 60");
    try {
      tmux('set-option', '-p', '@session', 'abc');
      const panes = async () => (await inspector.refresh('all'), inspector.panes());
      const expected = {
        socket,
        id: '%0',
        address: 'pay:0.0',
        windowName: 'api',
        title: '⠋ é | x',
        options: { '@session': 'abc' },
      };
      await expect.poll(panes, PATIENTLY).toMatchObject([expected]);
      const [pane] = await inspector.panes();
      expect(await inspector.paneText(pane)).toContain('Allow? ✋');
      expect(await find(({ tty }) => tty === pane.tty)).toBeDefined();
    } finally {
      tmux('kill-server');
    }
  },
);
