import { mkdirSync, renameSync, rmSync, statfsSync, watch as watchFolder } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { localSource } from '../../../src/machine/source/local.ts';
import { sourceContract } from './contract.ts';
import { disk, PATIENTLY, temporaryFolder, watchSizes } from './machines.ts';

vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  return { ...fs, statfsSync: vi.fn<typeof fs.statfsSync>(fs.statfsSync), watch: vi.fn<typeof fs.watch>(fs.watch) };
});

const source = localSource({});

sourceContract(() => ({ source: localSource({ HOME: temporaryFolder(), PATH: process.env.PATH }) }));

/** Watches a home with one file in it, from the moment when notifications are known to flow. */
async function liveWatch(prepare = (_home) => {}) {
  const home = temporaryFolder();
  disk.write(`${home}/top/day/a`, '');
  prepare(home);
  const watching = await watchSizes(source, `${home}/top`, undefined, () => disk.append(`${home}/top/day/a`, 'x'));
  await expect.poll(watching.sizes, PATIENTLY).toHaveProperty('day/a', 1);
  return { home, ...watching };
}

describe.runIf(process.platform === 'linux')('inotify', () => {
  test('lose no append of a quick run', async () => {
    const { home, sizes, watch } = await liveWatch();
    for (let size = 2; size < 30; size++) {
      disk.append(`${home}/top/day/a`, 'x');
      await expect.poll(sizes, { ...PATIENTLY, interval: 1 }).toEqual({ 'day/a': size });
    }
    expect(watch.pollingBecause).toBeUndefined();
  });

  test('report a file that went before they began', async () => {
    const home = temporaryFolder();
    disk.write(`${home}/day/a`, 'a');
    const { sizes } = await watchSizes(source, home, [home], () => disk.remove(`${home}/day/a`));
    await expect.poll(sizes, PATIENTLY).toEqual({});
  });

  test('follow a folder that is moved', async () => {
    const { home, sizes } = await liveWatch();
    renameSync(`${home}/top/day`, `${home}/top/moved`);
    await expect.poll(sizes, PATIENTLY).toEqual({ 'moved/a': 1 });
    disk.append(`${home}/top/moved/a`, 'x');
    await expect.poll(sizes, PATIENTLY).toEqual({ 'moved/a': 2 });
  });

  test.each(['top', 'top/day'])('follow %s when it is deleted and made again at once', async (folder) => {
    const { home, sizes } = await liveWatch();
    rmSync(`${home}/${folder}`, { recursive: true });
    mkdirSync(`${home}/top/day`, { recursive: true });
    await expect.poll(sizes, PATIENTLY).toEqual({});
    disk.write(`${home}/top/day/b`, 'b');
    await expect.poll(sizes, PATIENTLY).toEqual({ 'day/b': 1 });
  });

  test('follow a folder that is swapped for another', async () => {
    const { home, sizes } = await liveWatch((home) => disk.write(`${home}/other/b`, 'b'));
    renameSync(`${home}/top/day`, `${home}/away`);
    renameSync(`${home}/other`, `${home}/top/day`);
    await expect.poll(sizes, PATIENTLY).toEqual({ 'day/b': 1 });
  });

  test('follow symlinked files and folders, but no loop', async () => {
    const { home, sizes } = await liveWatch((home) => {
      disk.write(`${home}/far/file`, '');
      disk.write(`${home}/far/folder/b`, '');
      for (const name of ['file', 'folder']) disk.symlink(`${home}/top/${name}`, `../far/${name}`);
      disk.symlink(`${home}/top/day/loop`, '..');
      disk.symlink(`${home}/top/up`, '..');
    });
    for (const size of [1, 2, 3]) {
      disk.append(`${home}/far/file`, 'x');
      disk.append(`${home}/far/folder/b`, 'x');
      await expect.poll(sizes, PATIENTLY).toEqual({ 'day/a': 1, file: size, 'folder/b': size });
    }
  });

  test('start afresh after the process was stopped for long, since some may have been dropped', async () => {
    const { home, sizes } = await liveWatch();
    for (const { value: watcher } of vi.mocked(watchFolder).mock.results) watcher.close();
    disk.write(`${home}/top/unannounced`, 'x');
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
    await expect.poll(sizes, PATIENTLY).toHaveProperty('unannounced', 1);
    clock.mockRestore();
  });
});

describe('polling takes over, and says why,', () => {
  test('on NFS', async () => {
    vi.mocked(statfsSync).mockReturnValueOnce({ type: 0x6969 });
    const { home, watch, sizes } = await liveWatch();
    expect(watch.pollingBecause).toBe(`${home}/top is on NFS`);
    disk.write(`${home}/top/new`, 'x');
    await expect.poll(sizes, PATIENTLY).toEqual({ 'day/a': 1, new: 1 });
  });

  test.runIf(process.platform === 'linux')("at inotify's limit", async () => {
    vi.mocked(watchFolder).mockImplementationOnce(() => {
      throw Object.assign(new Error('limit'), { code: 'ENOSPC' });
    });
    const { home, watch, sizes } = await liveWatch();
    expect(watch.pollingBecause).toContain('fs.inotify.max_user_watches');
    disk.write(`${home}/top/new`, 'x');
    await expect.poll(sizes, PATIENTLY).toEqual({ 'day/a': 1, new: 1 });
  });
});

test('chokidar, which watches on macOS, reports changes and follows no loop', async () => {
  const platform = Object.getOwnPropertyDescriptor(process, 'platform');
  // chokidar itself must know the real system.
  await import('chokidar');
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  onTestFinished(() => void Object.defineProperty(process, 'platform', platform));
  const { home, sizes } = await liveWatch((home) => disk.symlink(`${home}/top/day/loop`, '..'));
  for (const text of ['x', 'x']) disk.append(`${home}/top/day/a`, text);
  disk.write(`${home}/top/new/b`, 'x');
  await expect.poll(sizes, PATIENTLY).toEqual({ 'day/a': 3, 'new/b': 1 });
  disk.remove(`${home}/top/day`);
  await expect.poll(sizes, PATIENTLY).toEqual({ 'new/b': 1 });
});

test('on macOS, an append that nothing announces is found all the same', async () => {
  const platform = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  vi.doMock('../../../src/machine/source/local/notifiers.ts', () => ({ chokidar: () => () => {} }));
  onTestFinished(() => void Object.defineProperty(process, 'platform', platform));
  vi.resetModules();
  const deaf = (await import('../../../src/machine/source/local.ts')).localSource({});
  const home = temporaryFolder();
  disk.write(`${home}/a`, '');
  const { sizes } = await watchSizes(deaf, home);
  disk.append(`${home}/a`, 'xx');
  await expect.poll(sizes, PATIENTLY).toEqual({ a: 2 });
});
