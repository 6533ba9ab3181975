import { EventEmitter, once } from 'node:events';
import { mkdirSync, readFileSync, renameSync, rmSync, watch as watchFolder } from 'node:fs';
import { type } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { FileList } from '../../../src/machine/source/file-list.ts';
import { localSource } from '../../../src/machine/source/local.ts';
import { stallingMounts } from '../../../src/machine/source/local/mounts.ts';
import { sourceContract } from './contract.ts';
import { disk, PATIENTLY, temporaryFolder, watchSizes } from './machines.ts';

vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  return {
    ...fs,
    readFileSync: vi.fn<typeof fs.readFileSync>(fs.readFileSync),
    watch: vi.fn<typeof fs.watch>(fs.watch),
  };
});

vi.mock('node:os', async (original) => {
  const os = await original<typeof import('node:os')>();
  return { ...os, type: vi.fn<typeof os.type>(os.type) };
});

const realRead = process.getBuiltinModule('node:fs').readFileSync;
const source = localSource({});
afterAll(() => source.close());

sourceContract(() => ({ source: localSource({ HOME: temporaryFolder(), PATH: process.env.PATH }) }));

/** Watches a home with one file in it, from the moment when notifications are known to flow. */
async function liveWatch(prepare = (_home) => {}, home = temporaryFolder()) {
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

  test('leave a write for the flush where they may, but not an urgent or a long one', async () => {
    // With no polls, no sweep can report it.
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const [home, list, told] = [temporaryFolder(), new FileList(), new EventEmitter()];
    const path = `${home}/a`;
    disk.write(path, '');
    const mayWaitUnless = () => (told.emit('asked'), /urgent/);
    const watch = source.watch([home], list, () => told.emit('reported'), { mayWaitUnless });
    onTestFinished(() => watch.stop());
    await once(told, 'reported');
    async function sizeAfter(text, event) {
      disk.append(path, text);
      await once(told, event);
      for (let turn = 0; turn < 3; turn++) await nextTurn();
      return list.get(path).size;
    }
    expect(await sizeAfter('step urg', 'asked')).toBe(0);
    expect(await sizeAfter('ent', 'reported')).toBe(11);
    expect(await sizeAfter('step', 'asked')).toBe(11);
    await watch.flush();
    expect(list.get(path).size).toBe(15);
    expect(await sizeAfter('x'.repeat(100_000), 'reported')).toBe(100_015);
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

  test('are not needed: with every one lost, each kind of change is found all the same', async () => {
    const { home, sizes, files } = await liveWatch((home) => {
      for (const name of ['goes', 'remade/old', 'edited']) disk.write(`${home}/top/${name}`, 'x', 1000);
    });
    const { changedAt } = files.get(`${home}/top/edited`);
    for (const { value: watcher } of vi.mocked(watchFolder).mock.results) watcher?.close();
    disk.append(`${home}/top/day/a`, 'x');
    disk.write(`${home}/top/edited`, 'y', 1000);
    disk.remove(`${home}/top/goes`);
    disk.remove(`${home}/top/remade`);
    for (const name of ['remade/new', 'deep/er/new']) disk.write(`${home}/top/${name}`, 'x');
    await expect.poll(sizes, PATIENTLY).toEqual({ 'day/a': 2, edited: 1, 'remade/new': 1, 'deep/er/new': 1 });
    await expect.poll(() => files.get(`${home}/top/edited`).changedAt, PATIENTLY).not.toBe(changedAt);
  });

  test('show a linked folder under its other link once the first has gone', async () => {
    const { home, sizes } = await liveWatch((home) => disk.write(`${home}/far/b`, 'b'));
    for (const name of ['one', 'two']) disk.symlink(`${home}/top/${name}`, '../far');
    await expect.poll(sizes, PATIENTLY).toEqual({ 'day/a': 1, 'one/b': 1 });
    disk.remove(`${home}/top/one`);
    await expect.poll(sizes, PATIENTLY).toEqual({ 'day/a': 1, 'two/b': 1 });
  });
});

describe('polling takes over, and says why,', () => {
  test.runIf(process.platform === 'linux')('on NFS', async () => {
    const home = temporaryFolder();
    vi.mocked(readFileSync).mockImplementation((path, ...rest) =>
      path === '/proc/self/mounts' ? `nas:/x ${home} nfs4 rw 0 0` : realRead(path, ...rest),
    );
    onTestFinished(() => void vi.mocked(readFileSync).mockReset());
    await expect.poll(() => stallingMounts().has(home), PATIENTLY).toBe(true);
    const { watch, sizes } = await liveWatch(undefined, home);
    expect(watch.pollingBecause).toBe(`${home}/top is on nfs4`);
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

test('on macOS, one watch covers a root, and what it does not announce is found all the same', async () => {
  vi.mocked(type).mockReturnValueOnce('Darwin');
  const announce = [];
  vi.mocked(watchFolder)
    .mockClear()
    .mockImplementation((_path, _options, listener) => {
      announce.push(listener);
      return Object.assign(new EventEmitter(), { close() {} });
    });
  onTestFinished(() => void vi.mocked(watchFolder).mockReset());
  const { home, sizes } = await liveWatch();
  expect(vi.mocked(watchFolder).mock.calls).toEqual([[`${home}/top`, { recursive: true }, expect.any(Function)]]);
  disk.write(`${home}/top/new/er/b`, 'x');
  announce[0]('rename', 'new/er/b');
  disk.append(`${home}/top/day/a`, 'x');
  await expect.poll(sizes, PATIENTLY).toEqual({ 'day/a': 2, 'new/er/b': 1 });
});

test('one slow command holds up no other', async () => {
  const [source, folder] = [localSource(process.env), temporaryFolder()];
  onTestFinished(() => source.close());
  const first = source.runSlow(['sh', '-c', `until [ -e ${folder}/go ]; do sleep 0.05; done; echo late`]);
  await source.runSlow(['touch', `${folder}/go`]);
  expect(await first).toEqual({ status: 0, stdout: 'late\n' });
});
