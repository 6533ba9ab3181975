import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseStallingMounts } from '../../../src/machine/source/mounts.ts';
import { builtCli } from '../../support/built.ts';
import { canMakeDeadMounts, openMountNamespace } from '../../support/dead-mount.mjs';
import { fakeSsh } from '../../support/sshd.mjs';
import { disk, PATIENTLY, temporaryFolder } from './machines.ts';

const prompt = (text, cwd = '/srv/shop') =>
  `${JSON.stringify({ type: 'user', uuid: text, timestamp: new Date().toISOString(), cwd, message: { role: 'user', content: text } })}\n`;

function homeWithOneSession() {
  const home = temporaryFolder();
  disk.write(`${home}/.claude/projects/-p/good.jsonl`, prompt('first'));
  return home;
}

async function namespace() {
  const opened = await openMountNamespace();
  onTestFinished(() => opened.close());
  return opened;
}

async function sessionIds(command, env) {
  const { stdout } = await promisify(execFile)(command[0], command.slice(1), {
    env,
    timeout: 40_000,
    killSignal: 'SIGKILL',
  });
  return JSON.parse(stdout)
    .map((row) => row.session_id)
    .sort();
}

test('the mounts that can stall are known by their type, on Linux and macOS', () => {
  const table = [
    '/dev/sda1 /home ext4 rw 0 0',
    'overlay / fuse.fuse-overlayfs rw 0 0',
    'systemd-1 /proc/sys/fs/binfmt_misc autofs rw 0 0',
    String.raw`me@box: /mnt/my\040box fuse.sshfs rw 0 0`,
    '/dev/disk3s5 on /System/Volumes/Data (apfs, local, journaled)',
    '//me@nas/work on /Volumes/My Work (smbfs, nodev, mounted by me)',
  ];
  expect([...parseStallingMounts(table.join('\n'))]).toEqual([
    ['/mnt/my box', 'fuse.sshfs'],
    ['/Volumes/My Work', 'smbfs'],
  ]);
});

test.each(['.cache/fleetwatch/code/json', '.local/state/fleetwatch/seen.json', '.local/state/fleetwatch/status.json'])(
  'a FIFO at %s holds up nothing',
  async (path) => {
    const HOME = homeWithOneSession();
    disk.write(`${HOME}/${path}`, '');
    disk.remove(`${HOME}/${path}`);
    execFileSync('mkfifo', [`${HOME}/${path}`]);
    const env = { HOME, PATH: process.env.PATH };
    expect(await sessionIds([process.execPath, builtCli, '--json'], env)).toEqual(['good']);
    expect(execFileSync(process.execPath, [builtCli, 'status'], { env, encoding: 'utf8', timeout: 40_000 })).toContain(
      '1',
    );
  },
);

test('a reader that has stalled does not keep it alive after SIGTERM', async () => {
  const HOME = temporaryFolder();
  for (let index = 0; index < 100; index++)
    disk.write(`${HOME}/.claude/projects/-p/s${index}.jsonl`, prompt('x'.repeat(8000)));
  const child = spawn(process.execPath, [builtCli, '--json', '--follow'], { env: { HOME } });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'readable');
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

describe.runIf(canMakeDeadMounts)('a dead mount', () => {
  /** Every way in which a path of an agent's can lead there. */
  function entangle(home, mounts) {
    disk.write(`${home}/.claude/projects/-p/old.jsonl`, prompt('on the share', `${home}/share/repo`));
    disk.symlink(`${home}/shortcut`, 'share');
    disk.write(`${home}/.claude/projects/-p/older.jsonl`, prompt('through a link', `${home}/shortcut/repo`));
    disk.symlink(`${home}/.claude/projects/-p/linked.jsonl`, `${home}/share/linked.jsonl`);
    disk.symlink(`${home}/.codex`, 'share/codex');
    for (const path of ['share', '.claude/projects/-mounted']) mounts.kill(`${home}/${path}`);
  }

  test('hides no other session, and lets the process exit', async () => {
    const [HOME, mounts] = [homeWithOneSession(), await namespace()];
    entangle(HOME, mounts);
    const ids = await sessionIds([...mounts.enter, process.execPath, builtCli, '--json'], {
      HOME,
      PATH: process.env.PATH,
    });
    expect(ids).toEqual(['good', 'old', 'older']);
  });

  test('does not take a remote host down', async () => {
    const [far, mounts] = [homeWithOneSession(), await namespace()];
    entangle(far, mounts);
    const host = fakeSsh(`HOME=${far} exec ${mounts.enter.join(' ')} sh`);
    onTestFinished(host.stop);
    const ids = await sessionIds([process.execPath, builtCli, '--json', '--no-local', '--host', 'box'], host.env);
    expect(ids).toEqual(['good', 'old', 'older']);
  });

  test("under fleetwatch's own folders costs only what is kept there", async () => {
    const [HOME, mounts] = [homeWithOneSession(), await namespace()];
    mounts.kill(`${HOME}/share`);
    for (const name of ['.cache', '.config', '.local']) disk.symlink(`${HOME}/${name}`, `share/${name}`);
    const ids = await sessionIds([...mounts.enter, process.execPath, builtCli, '--json'], {
      HOME,
      PATH: process.env.PATH,
    });
    expect(ids).toEqual(['good']);
  });

  test.each(['here', 'on a remote host'])(
    '%s, holds up no watcher, and is read again once it is back',
    async (where) => {
      const [home, mounts] = [homeWithOneSession(), await namespace()];
      disk.write(`${home}/share/far.jsonl`, prompt('beneath the mount'));
      disk.symlink(`${home}/.claude/projects/-far`, `${home}/share`);
      mounts.kill(`${home}/share`);
      const host = fakeSsh(`HOME=${home} exec ${mounts.enter.join(' ')} sh`);
      onTestFinished(host.stop);
      const follow = [process.execPath, builtCli, '--json', '--follow'];
      const [program, ...words] =
        where === 'here' ? [...mounts.enter, ...follow] : [...follow, '--no-local', '--host', 'box'];
      const child = spawn(program, words, { env: where === 'here' ? { ...host.env, HOME: home } : host.env });
      onTestFinished(() => void child.kill('SIGKILL'));
      let output = '';
      child.stdout.on('data', (text) => (output += text));

      await expect.poll(() => output, PATIENTLY).toContain('"first"');
      disk.append(`${home}/.claude/projects/-p/good.jsonl`, prompt('second'));
      await expect.poll(() => output, PATIENTLY).toContain('"second"');
      mounts.revive(`${home}/share`);
      await expect.poll(() => output, PATIENTLY).toContain('beneath the mount');
      child.kill('SIGTERM');
      expect(await once(child, 'exit')).toEqual([0, null]);
    },
  );
});
