import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Adapter } from '../../src/adapters/adapter.ts';
import { Cache } from '../../src/store/cache.ts';
import { jsonLines, rowsOn, sourceWith, statesOn } from '../support/fleet.ts';
import { filler, plainAgent } from '../support/plain-agent.ts';

const PATH = '/home/user/.plain/sessions/a.jsonl';
const text = (last) =>
  jsonLines([{ kind: 'prompt', text: 'First', at: 1 }, ...filler(20), { kind: 'reply', text: last, at: 2 }]);
let cacheFolder;
const cached = (source) => rowsOn(source, { adapters: [plainAgent()], cacheFolder, rowsOnly: true });
const fresh = (source) => rowsOn(source, { adapters: [plainAgent()] });
const saved = () =>
  readdirSync(join(cacheFolder, 'checkpoints'))
    .filter((name) => /_(jsonl|rows)$/.test(name))
    .map((name) => join(cacheFolder, 'checkpoints', name));

async function warmed() {
  const source = sourceWith({});
  source.write(PATH, text('One'), 1000);
  await cached(source);
  return source;
}

beforeEach(() => void (cacheFolder = mkdtempSync(join(tmpdir(), 'fleetwatch-cache-'))));
afterEach(() => rmSync(cacheFolder, { recursive: true }));

test('a second run folds only new records', async () => {
  const source = await warmed();
  source.append(PATH, jsonLines([{ kind: 'prompt', text: 'Second' }]));
  const read = vi.fn<Adapter['read']>(plainAgent().read);
  const rows = await rowsOn(source, { adapters: [plainAgent({ read })], cacheFolder });
  expect(rows).toMatchObject([{ last_user: 'Second', last_agent: 'One' }]);
  expect(read).toHaveBeenCalledOnce();
});

test('a second run reads nothing of a file that is unchanged, and over a link only the end of one that grew', async () => {
  const source = sourceWith({ '.plain/sessions/a.jsonl': jsonLines(filler(2000)) });
  const read = vi.spyOn(source, 'read');
  async function bytesRead() {
    read.mockClear();
    await rowsOn(source, {
      hosts: [{ name: 'devbox', source, transport: { id: 'devbox' } }],
      adapters: [plainAgent()],
      cacheFolder,
    });
    return read.mock.calls.flat(2).reduce((sum, { path, length }) => sum + (path === PATH ? length : 0), 0);
  }
  await bytesRead();
  expect(await bytesRead()).toBe(0);
  source.append(PATH, jsonLines([{ kind: 'prompt', text: 'Second' }]));
  expect(await bytesRead()).toBeLessThan(256 * 1024 + 300);
});

test.each([
  ['only partly there', (past) => past.slice(0, 10)],
  ['since edited', (past) => past.replace('Before', 'Secret')],
  ['missing', () => undefined],
])("a fork's past that was %s is not kept", async (_name, asItWas) => {
  const past = jsonLines([{ kind: 'prompt', text: 'Before', at: 1 }]);
  const source = sourceWith({
    '.plain/sessions/fork.jsonl': jsonLines([{ kind: 'base', name: 'a', bytes: past.length, own: false }]),
  });
  if (asItWas(past)) source.write(PATH, asItWas(past));
  await cached(source);
  source.write(PATH, past);
  expect((await cached(source)).map((row) => row.last_user)).toEqual(['Before', 'Before']);
});

test('a restart from the cache at any point gives the same row', async () => {
  const bytes = Buffer.from(text('Déjà vu'));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(bytes.length), { maxLength: 4 }), async (cuts) => {
      const source = sourceWith({});
      for (const [at, end] of [...cuts.sort((a, b) => a - b), bytes.length].entries()) {
        source.write(PATH, bytes.subarray(0, end), at);
        expect(await cached(source)).toEqual(await fresh(source));
      }
    }),
    { numRuns: 30 },
  );
});

test.each([
  ['replaced by one of the same size and time', (source) => source.replace(PATH, text('Two'), 1000)],
  ['rewritten in place at the same size', (source) => source.write(PATH, text('One').replace('First', 'Other'), 2000)],
  ['rewritten in place and longer', (source) => source.write(PATH, text('Two').replace('First', 'Other') + '\n', 2000)],
  [
    'edited in place, with its time put back',
    (source) => source.write(PATH, text('One').replace('First', 'Other'), 1000),
  ],
  [
    'edited in place, and appended to',
    (source) => source.write(PATH, `${text('One').replace('First', 'Other')}\n`, 2000),
  ],
  ['truncated', (source) => source.write(PATH, jsonLines([{ kind: 'prompt', text: 'Short', at: 1 }]), 2000)],
])('a file %s gives no stale answer', async (_name, change) => {
  const source = await warmed();
  change(source);
  expect(await cached(source)).toEqual(await fresh(source));
});

test.each([
  ['altered', (bytes) => Buffer.from(bytes.toString('latin1').replaceAll('First', 'Wrong'), 'latin1')],
  ['cut', (bytes) => bytes.subarray(0, 100)],
  ['emptied', () => ''],
])('a checkpoint that is %s changes only the speed', async (_name, damage) => {
  const source = await warmed();
  for (const path of saved()) writeFileSync(path, damage(readFileSync(path)));
  expect(await cached(source)).toEqual(await fresh(source));
});

test('a FIFO in the place of a checkpoint changes only the speed', async () => {
  const source = await warmed();
  const paths = saved();
  for (const path of paths) rmSync(path);
  execFileSync('mkfifo', paths);
  expect(await cached(source)).toEqual(await fresh(source));
  expect(paths.map((path) => statSync(path).isFile())).toEqual([true, true]);
});

test('a cache that cannot be written changes only the speed', async () => {
  writeFileSync(join(cacheFolder, 'checkpoints'), 'not a folder');
  const source = await warmed();
  expect(await cached(source)).toEqual(await fresh(source));
});

test("checkpoints are private, and no other host's", async () => {
  const source = await warmed();
  expect([join(cacheFolder, 'checkpoints'), ...saved()].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o700, 0o600, 0o600,
  ]);
  const read = vi.fn<Adapter['read']>(plainAgent().read);
  const on = (transport) =>
    rowsOn(source, { hosts: [{ name: 'host', source, transport }], adapters: [plainAgent({ read })], cacheFolder });
  await on(undefined);
  expect(read).not.toHaveBeenCalled();
  await on({ id: 'devbox' });
  expect(read).toHaveBeenCalled();
});

test('the oldest checkpoints go when they do not fit', async () => {
  const source = await warmed();
  for (const path of saved()) utimesSync(path, 1, 1);
  source.write(PATH.replace('a.jsonl', 'b.jsonl'), text('Two'));
  await cached(source);
  const newer = saved().filter((path) => !path.endsWith('a_jsonl'));
  const bytes = newer.reduce((sum, path) => sum + statSync(path).size, 0);
  new Cache(cacheFolder).prune(Date.now() + 2 * 86_400_000, bytes + 100);
  expect(newer).toHaveLength(2);
  expect(saved()).toEqual(newer);
});

test('a second run for rows reads them all from one file, and writes nothing', async () => {
  const source = await warmed();
  source.write(PATH.replace('a.jsonl', 'b.jsonl'), text('Two'));
  await cached(source);
  for (const path of saved()) if (path.endsWith('_jsonl')) rmSync(path);
  const [[rows], read] = [saved(), vi.fn<Adapter['read']>(plainAgent().read)];
  utimesSync(rows, 1, 1);
  const again = await rowsOn(source, { adapters: [plainAgent({ read })], cacheFolder, rowsOnly: true });
  expect(again).toEqual(await fresh(source));
  expect(read).not.toHaveBeenCalled();
  expect(saved().map((path) => statSync(path).mtimeMs)).toEqual([1000]);
});

test('a look at all of history leaves no old rows for the next look at the last hour to read', async () => {
  const source = sourceWith({});
  const look = (since) =>
    rowsOn(source, { adapters: [plainAgent()], cacheFolder, rowsOnly: true, since, now: () => 1e9 });
  source.write(PATH, text('Long ago'), 1000);
  source.write(PATH.replace('a.jsonl', 'b.jsonl'), jsonLines([{ kind: 'prompt', text: 'Just now', at: 1e9 }]), 1e9);
  expect(await look(Infinity)).toHaveLength(2);
  const read = vi.spyOn(Cache.prototype, 'read');
  expect(await look(3_600_000)).toHaveLength(1);
  const bytes = read.mock.results.map(({ value }) => String(value)).join();
  read.mockRestore();
  expect(bytes).toContain('Just now');
  expect(bytes).not.toContain('Long ago');
});

test('a run for rows alone costs the drill-in nothing', async () => {
  const source = sourceWith({});
  source.write(
    PATH,
    jsonLines(
      filler(60).map((event) => ({ ...event, action: event.action && { type: 'read', path: `/${event.id}` } })),
    ),
  );
  for (const more of ['', '', text('Two'), '']) {
    if (more) source.append(PATH, more);
    expect(await cached(source)).toEqual(await fresh(source));
  }
  const [[kept], [read]] = await Promise.all(
    [cacheFolder, undefined].map((folder) => statesOn(source, { adapters: [plainAgent()], cacheFolder: folder })),
  );
  expect(kept.session).toEqual(read.session);
  expect(kept.session.reads.files).toHaveLength(67);
});

test('a --since that is a little longer at each run adds no files', async () => {
  const source = sourceWith({});
  source.write(PATH, text('One'), 1000);
  for (const since of [5000, 5005, 5010])
    await rowsOn(source, { adapters: [plainAgent()], cacheFolder, rowsOnly: true, since, now: () => 2000 });
  expect(saved()).toHaveLength(2);
});
