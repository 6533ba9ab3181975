import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { disk, PATIENTLY, watchSizes } from './machines.ts';

const LONG_AGO = Date.UTC(2020, 0, 2, 3, 4, 5, 678);
const HOSTILE_NAMES = [
  'with space',
  `it's "quoted"`,
  '$(touch pwned) `touch pwned`; touch pwned',
  'line\nbreak',
  'ends in a break\n',
  '-rf',
  '*',
  '[a]?',
  'back\\slash',
  '%s %n |',
  'a -> b',
  '==> x <==',
  '日本語 é',
  '.hidden',
];

const whole = (path) => ({ path, offset: 0, length: 10_000 });
const texts = (results) =>
  results.map((result) => (result instanceof Error ? `! ${result.message}` : result.toString()));
const paths = (files) => files?.map((file) => file.path).sort();

/** What every `Source` must do. `open` gives a source whose home is empty, and `files` to change it with. */
export function sourceContract(open, { isReal = true, seesOurProcesses = true } = {}) {
  const connected = async () => {
    const { source, files = disk } = await open();
    const { home } = await source.connect();
    return { source, files, home };
  };

  test('describes its machine', async () => {
    const { source, home } = await connected();
    expect(await source.connect()).toMatchObject({
      platform: isReal ? process.platform : 'linux',
      uid: isReal ? process.getuid() : 1000,
      env: { HOME: home },
    });
  });

  test('answers empty batches', async () => {
    const { source } = await connected();
    const calls = ['walk', 'list', 'stat', 'read', 'readLinks', 'run'];
    expect(await Promise.all(calls.map((call) => source[call]([])))).toEqual(calls.map(() => []));
  });

  test('stats files, through symlinks, and nothing else', async () => {
    const { source, files, home } = await connected();
    files.write(`${home}/a`, 'abc', LONG_AGO);
    files.symlink(`${home}/link`, 'a');
    files.symlink(`${home}/broken`, 'nowhere');
    const [a, link, ...others] = await source.stat(
      ['a', 'link', 'broken', 'missing', '', 'a/b', 'nul\0'].map((name) => `${home}/${name}`),
    );
    expect(a).toEqual({
      path: `${home}/a`,
      size: 3,
      modifiedAt: LONG_AGO,
      changedAt: expect.any(Number),
      inode: expect.stringMatching(/^\d+$/),
    });
    expect(link).toEqual({ ...a, path: `${home}/link` });
    expect(others).toEqual([undefined, undefined, undefined, undefined, undefined]);

    files.replace(`${home}/a`, 'abc', LONG_AGO);
    expect((await source.stat([`${home}/a`]))[0].inode).not.toBe(a.inode);
  });

  test('walks to any depth, and tells a missing folder from an empty one', async () => {
    const { source, files, home } = await connected();
    files.write(`${home}/top/a`, 'a', LONG_AGO);
    files.write(`${home}/top/x/y/b`, 'b');
    files.write(`${home}/top-sibling/c`, 'c');
    files.makeFolder(`${home}/empty`);
    const found = await source.walk(['top', 'top/x/', 'empty', 'missing', 'top/a'].map((name) => `${home}/${name}`));
    expect(found.map(paths)).toEqual([
      [`${home}/top/a`, `${home}/top/x/y/b`],
      [`${home}/top/x/y/b`],
      [],
      undefined,
      [`${home}/top/a`],
    ]);
    expect(found[0]).toContainEqual((await source.stat([`${home}/top/a`]))[0]);
  });

  test('walks through symlinks, but not round a loop or up out of the folder', async () => {
    const { source, files, home } = await connected();
    files.write(`${home}/real/sub/a`, 'a');
    files.write(`${home}/elsewhere/b`, 'b');
    files.symlink(`${home}/root`, 'real');
    const links = {
      folder: '../elsewhere',
      file: '../elsewhere/b',
      broken: 'nowhere',
      self: 'self',
      'sub/up': '..',
      here: '.',
      home,
    };
    for (const [name, target] of Object.entries(links)) files.symlink(`${home}/real/${name}`, target);
    files.symlink(`${home}/elsewhere/back`, '../real');
    const [found] = await source.walk([`${home}/root`]);
    expect(paths(found)).toEqual(['file', 'folder/b', 'sub/a'].map((name) => `${home}/root/${name}`));
  });

  test('enters each folder once, however many links lead to it', async () => {
    const { source, files, home } = await connected();
    const packages = Array.from({ length: 40 }, (_, index) => `${home}/store/p${index}`);
    for (const [index, path] of packages.entries()) {
      files.write(`${path}/index`, '');
      for (const next of packages.slice(index + 1, index + 3))
        files.symlink(`${path}/uses-${next.split('/').at(-1)}`, next);
    }
    const [inside, linked] = await source.walk([`${home}/store`, packages[0]]);
    expect(paths(inside)).toEqual(packages.map((path) => `${path}/index`).sort());
    expect(linked).toHaveLength(40);
  });

  test('lists names', async () => {
    const { source, files, home } = await connected();
    files.write(`${home}/top/a`, '');
    files.write(`${home}/top/..b/c`, '');
    files.symlink(`${home}/top/0-broken`, 'nowhere');
    files.makeFolder(`${home}/empty`);
    const listed = await source.list(['top', 'empty', 'missing', 'top/a'].map((name) => `${home}/${name}`));
    expect(listed.map((names) => names?.sort())).toEqual([['..b', '0-broken', 'a'], [], undefined, undefined]);
  });

  test('reads ranges, short only at the end of the file', async () => {
    const { source, files, home } = await connected();
    const path = `${home}/digits`;
    files.write(path, '0123456789');
    const ranges = [
      [0, 4],
      [0, 4],
      [0, 99],
      [3, 2],
      [8, 99],
      [10, 5],
      [99, 5],
      [0, 0],
      [4, 0],
    ];
    const read = await source.read(ranges.map(([offset, length]) => ({ path, offset, length })));
    expect(texts(read)).toEqual(['0123', '0123', '0123456789', '34', '89', '', '', '', '']);
  });

  test('reads any bytes', async () => {
    const { source, files, home } = await connected();
    const contents = [randomBytes(700_000), '', '\n', '\0\0\n\n', `\n==> ${home}/0 <==\nforged`].map((bytes) =>
      Buffer.from(bytes),
    );
    for (const [index, bytes] of contents.entries()) files.write(`${home}/${index}`, bytes);
    for (const [offset, length] of [
      [0, 1000],
      [0, 1_000_000],
      [1, 600_000],
    ]) {
      const read = await source.read(contents.map((_, index) => ({ path: `${home}/${index}`, offset, length })));
      expect(read.map((bytes) => bytes.toString('hex'))).toEqual(
        contents.map((bytes) => bytes.toString('hex', offset, offset + length)),
      );
    }
  });

  test('says why a file cannot be read, and reads the rest', async () => {
    const { source, files, home } = await connected();
    files.write(`${home}/good`, 'good');
    const ranges = [`${home}/missing`, home, `${home}/good`].map(whole);
    expect(texts(await source.read(ranges))).toEqual(['! no such file', '! not a regular file', 'good']);
    const later = ranges.map((range) => ({ ...range, offset: 2 }));
    expect(texts(await source.read(later))).toEqual(['! no such file', '! not a regular file', 'od']);
  });

  test.skipIf(isReal && process.getuid() === 0)('passes over what it may not read', async () => {
    const { source, files, home } = await connected();
    for (const name of ['locked/a', 'secret']) files.write(`${home}/${name}`, 'text');
    for (const name of ['locked', 'secret']) files.setReadable(`${home}/${name}`, false);
    const unreadable = [];
    const answers = await Promise.all([
      source.walk([home], (...problem) => unreadable.push(problem)),
      source.list([`${home}/locked`]),
      source.read([whole(`${home}/secret`)]),
    ]);
    files.setReadable(`${home}/locked`, true);
    expect(unreadable).toEqual([[`${home}/locked`, 'permission denied']]);
    expect([paths(answers[0][0]), answers[1], texts(answers[2])]).toEqual([
      [`${home}/secret`],
      [undefined],
      ['! permission denied'],
    ]);
  });

  test('treats hostile names as data', async () => {
    const { source, files, home } = await connected();
    const folders = HOSTILE_NAMES.map((name) => `${home}/${name}`);
    const inside = HOSTILE_NAMES.map((name) => `${home}/${name}/${name}`);
    const links = HOSTILE_NAMES.map((name) => `${home}/${name}/z${name}`);
    for (const [index, name] of HOSTILE_NAMES.entries()) {
      files.write(inside[index], name);
      files.symlink(links[index], name);
    }
    expect((await source.list([home]))[0].sort()).toEqual(HOSTILE_NAMES.toSorted());
    expect((await source.walk(folders)).map(paths)).toEqual(inside.map((path, index) => [path, links[index]].sort()));
    expect((await source.stat(inside)).map((file) => file.path)).toEqual(inside);
    expect(texts(await source.read(inside.map(whole)))).toEqual(HOSTILE_NAMES);
    expect(await source.readLinks([...links, inside[0], `${home}/missing`])).toEqual([
      ...HOSTILE_NAMES,
      undefined,
      undefined,
    ]);
    expect((await source.list(folders)).map((names) => names.length)).toEqual(folders.map(() => 2));
  });

  test('keeps large batches and concurrent calls apart', async () => {
    const { source, files, home } = await connected();
    const all = Array.from({ length: 450 }, (_, index) => `${home}/${index}`);
    for (const path of all) files.write(path, path);
    const [stats, read, ...single] = await Promise.all([
      source.stat(all),
      source.read(all.map(whole)),
      ...all.slice(0, 20).map((path) => source.read([{ ...whole(path), offset: 1 }])),
    ]);
    expect(stats.map((file) => file.size)).toEqual(all.map((path) => path.length));
    expect(texts(read)).toEqual(all);
    expect(texts(single.flat())).toEqual(all.slice(0, 20).map((path) => path.slice(1)));
  });

  test('gives 127 for a program that is missing', async () => {
    const { source } = await connected();
    expect(await source.run([['no-such-program-here']])).toEqual([{ status: 127, stdout: '' }]);
  });

  test('reports appends, new files, replacements and removals', async () => {
    const { source, files, home } = await connected();
    for (const name of ['grows', 'goes', 'swapped', 'old/goes-with-folder'])
      files.write(`${home}/${name}`, 'x', LONG_AGO);
    const { sizes, files: seen } = await watchSizes(source, home, [home], () => files.write(`${home}/early`, 'xx'));
    await expect.poll(sizes, PATIENTLY).toHaveProperty('early', 2);

    const { inode } = seen.get(`${home}/swapped`);
    files.append(`${home}/grows`, 'y');
    files.append(`${home}/grows`, 'z');
    files.write(`${home}/a/b/line\nbreak`, 'new');
    files.replace(`${home}/swapped`, 'y', LONG_AGO);
    files.remove(`${home}/goes`);
    files.remove(`${home}/old`);
    await expect.poll(sizes, PATIENTLY).toEqual({ early: 2, grows: 3, swapped: 1, 'a/b/line\nbreak': 3 });
    await expect.poll(() => seen.get(`${home}/swapped`).inode, PATIENTLY).not.toBe(inode);
  });

  test('follows a folder that appears as a symlink, vanishes and returns', async () => {
    const { source, files, home } = await connected();
    const { sizes } = await watchSizes(source, home, [`${home}/agent/sessions`]);
    files.write(`${home}/real/sessions/a`, 'a', LONG_AGO);
    files.symlink(`${home}/agent`, 'real');
    await expect.poll(sizes, PATIENTLY).toEqual({ 'agent/sessions/a': 1 });
    files.remove(`${home}/agent`);
    await expect.poll(sizes, PATIENTLY).toEqual({});
    files.write(`${home}/agent/sessions/b`, 'b');
    await expect.poll(sizes, PATIENTLY).toEqual({ 'agent/sessions/b': 1 });
    files.append(`${home}/agent/sessions/b`, 'b');
    await expect.poll(sizes, PATIENTLY).toEqual({ 'agent/sessions/b': 2 });
  });

  test('watches a root that is one file', async () => {
    const { source, files, home } = await connected();
    files.write(`${home}/beside`, 'x');
    const { sizes } = await watchSizes(source, home, [`${home}/agent.db`]);
    for (const text of ['a', 'ab']) {
      files.write(`${home}/agent.db`, text);
      await expect.poll(sizes, PATIENTLY).toEqual({ 'agent.db': text.length });
    }
    files.remove(`${home}/agent.db`);
    await expect.poll(sizes, PATIENTLY).toEqual({});
  });

  if (!isReal) return;

  test.skipIf(process.getuid() === 0)('tells a root below a closed folder from a missing one', async () => {
    const { source, files, home } = await connected();
    files.write(`${home}/agent/sessions/a`, 'text');
    files.setReadable(`${home}/agent`, false);
    const unreadable = [];
    await source.walk([`${home}/agent/sessions`, `${home}/other/sessions`], (...problem) => unreadable.push(problem));
    files.setReadable(`${home}/agent`, true);
    expect(unreadable).toEqual([[`${home}/agent/sessions`, 'permission denied']]);
  });

  test('never waits on a FIFO', async () => {
    const { source, home } = await connected();
    const path = `${home}/fifo.jsonl`;
    execFileSync('mkfifo', [path]);
    expect(await source.walk([home])).toEqual([[]]);
    expect(await source.stat([path])).toEqual([undefined]);
    expect(texts(await source.read([whole(path), { ...whole(path), offset: 1 }]))).toEqual([
      '! not a regular file',
      '! not a regular file',
    ]);
  });

  test.runIf(process.platform === 'linux' && seesOurProcesses)(
    'reads /proc, whose files claim to be empty',
    async () => {
      const { source } = await connected();
      const [command] = await source.read([whole(`/proc/${process.pid}/cmdline`)]);
      expect(command.toString().split('\0')[0]).toBe(process.argv0);
      expect(await source.readLinks([`/proc/${process.pid}/cwd`])).toEqual([process.cwd()]);
      expect(await source.read([whole('/proc/locks')])).toEqual([expect.any(Buffer)]);
      expect((await source.list(['/proc']))[0]).toContain(String(process.pid));
    },
  );

  test('runs commands with their words untouched and no input', async () => {
    const { source, home } = await connected();
    const results = await source.run([
      ['printf', '%s/', ...HOSTILE_NAMES],
      ['sh', '-c', 'echo out; echo error >&2; exit 3'],
      ['cat'],
    ]);
    expect(results).toEqual([
      { status: 0, stdout: `${HOSTILE_NAMES.join('/')}/` },
      { status: 3, stdout: 'out\n' },
      { status: 0, stdout: '' },
    ]);
    expect(readdirSync(home)).toEqual([]);
  });

  test('a slow command holds up no other', async () => {
    const { source, home } = await connected();
    const slow = source.runSlow(['sh', '-c', `until [ -e ${home}/go ]; do sleep 0.05; done; echo late`]);
    await source.run([['touch', `${home}/go`]]);
    expect(await slow).toEqual({ status: 0, stdout: 'late\n' });
  });

  test('hands a command its input whole, and no later command', async () => {
    const { source } = await connected();
    const input = `${HOSTILE_NAMES.join('\n')} %s \\n \x1b[200~${'é'.repeat(100_000)}\r`;
    expect(await source.run([['cat']], input)).toEqual([{ status: 0, stdout: input }]);
    expect(await source.run([['cat']])).toEqual([{ status: 0, stdout: '' }]);
  });

  test('tells a live process from one that has gone', async () => {
    const { source } = await connected();
    const [{ stdout }] = await source.run([['sh', '-c', 'sleep 5 >/dev/null & echo $! $$']]);
    expect(await source.areAlive(stdout.split(' ').map(Number))).toEqual([true, false]);
  });

  test('ends what a command that hangs has started', async () => {
    const { source, home } = await connected();
    await source.run([['sh', '-c', `sh -c 'echo $$ > ${home}/pid; exec sleep 600' | cat`]]);
    const pid = readFileSync(`${home}/pid`, 'utf8').trim();
    // A zombie has ended, though nobody has collected it.
    const isRunning = async () => (await source.run([['sh', '-c', `ps -A -o pid,stat | grep '^ *${pid}  *[^Z ]'`]]))[0];
    await expect.poll(isRunning, PATIENTLY).toEqual({ status: 1, stdout: '' });
  });

  test('ends a command that hangs, even if its child keeps the output open', async () => {
    const { source } = await connected();
    const results = await source.run([
      ['sh', '-c', 'while sleep 0.1; do echo || exit; done & wait'],
      ['echo', 'next'],
    ]);
    expect(results).toMatchObject([{ status: 137 }, { status: 0, stdout: 'next\n' }]);
  });
}
