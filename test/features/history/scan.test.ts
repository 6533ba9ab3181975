import { mkdtempSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { scan } from '../../../src/features/history/scan/index.ts';
import { jsonLines, optionsFor, sourceWith } from '../../support/fleet.ts';
import { filler, plainAgent } from '../../support/plain-agent.ts';

const pathOf = (id) => `/home/user/.plain/sessions/${id}.jsonl`;
const calls = (count) => jsonLines(filler(count));
const LONG_AGO = 1000;
let cacheFolder;
const cacheFiles = () =>
  readdirSync(join(cacheFolder, 'checkpoints'))
    .filter((name) => name !== 'pruned')
    .map((name) => join(cacheFolder, 'checkpoints', name));

/** By session, its reads or its problem; and by file name, the bytes that were asked for. */
async function scanned(source, more = {}) {
  const [found, asked] = [{}, {}];
  const read = vi.spyOn(source, 'read');
  await scan(
    optionsFor(source, { adapters: [plainAgent()], cacheFolder, ...more }),
    { kind: 'audit' },
    {
      onSession: ({ id, result }) => (found[id] = result.readCalls.count),
      onProblem: (_host, path, problem) => (found[path.at(-7)] = problem),
    },
  );
  for (const { path, length } of read.mock.calls.flat(2)) asked[path.at(-7)] = (asked[path.at(-7)] ?? 0) + length;
  read.mockRestore();
  return { found, asked };
}

async function warmed() {
  const source = sourceWith({});
  source.write(pathOf('a'), calls(3), LONG_AGO);
  source.write(pathOf('b'), calls(20));
  await scanned(source);
  return source;
}

beforeEach(() => void (cacheFolder = mkdtempSync(join(tmpdir(), 'fleetwatch-cache-'))));
afterEach(() => rmSync(cacheFolder, { recursive: true }));

test('a second scan reads nothing', async () => {
  expect(await scanned(await warmed())).toEqual({ found: { a: 3, b: 20 }, asked: {} });
});

// Its old bytes are read again, but only for the checksum that finds an edit in place.
test('of a session in use, it decodes only what is new', async () => {
  const source = await warmed();
  source.append(pathOf('b'), calls(1));
  const agent = plainAgent();
  const decode = vi.spyOn(agent, 'read');
  const { found, asked } = await scanned(source, { adapters: [agent] });
  expect([found, Object.keys(asked)]).toEqual([{ a: 3, b: 21 }, ['b']]);
  expect(decode).toHaveBeenCalledTimes(filler(1).length);
});

test.each([
  ['appended to', (source) => source.append(pathOf('a'), calls(1)), { a: 4, b: 20 }],
  ['truncated', (source) => source.write(pathOf('a'), calls(1), LONG_AGO), { a: 1, b: 20 }],
  ['deleted', (source) => source.remove(pathOf('a')), { b: 20 }],
  [
    'replaced by one of the same size and time',
    (source) => source.replace(pathOf('a'), calls(2).padEnd(calls(3).length, '\n'), LONG_AGO),
    { a: 2, b: 20 },
  ],
])('an old file that is %s gives no stale answer', async (_name, change, expected) => {
  const source = await warmed();
  change(source);
  expect((await scanned(source)).found).toEqual(expected);
});

test('a scan of the last day forgets nothing of the days before', async () => {
  const source = await warmed();
  source.append(pathOf('b'), calls(1));
  expect((await scanned(source, { since: 86_400_000 })).found).toEqual({ b: 21 });
  expect(await scanned(source)).toEqual({ found: { a: 3, b: 21 }, asked: {} });
});

test('a file that could not be read is tried again', async () => {
  const source = sourceWith({});
  source.write(pathOf('a'), calls(3), LONG_AGO);
  source.setReadable(pathOf('a'), false);
  expect((await scanned(source)).found).toEqual({ a: expect.any(String) });
  source.setReadable(pathOf('a'), true);
  expect((await scanned(source)).found).toEqual({ a: 3 });
});

test('what is kept is private, and damage to it changes only the speed', async () => {
  const source = await warmed();
  // The digests, and the recent file's checkpoint.
  expect(cacheFiles().map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
  for (const path of cacheFiles()) truncateSync(path, statSync(path).size - 9);
  expect((await scanned(source)).found).toEqual({ a: 3, b: 20 });
});

test('a folder that cannot be listed is named', async () => {
  const source = await warmed();
  source.setReadable(dirname(pathOf('a')), false);
  const onProblem = vi.fn<() => void>();
  await scan(optionsFor(source, { adapters: [plainAgent()] }), { kind: 'usage' }, { onSession() {}, onProblem });
  expect(onProblem).toHaveBeenCalledWith('local', dirname(pathOf('a')), 'permission denied');
});

test('a session that a container shares with this machine is scanned once, here', async () => {
  const [here, there] = [await warmed(), await warmed()];
  there.write(pathOf('c'), calls(1));
  const hosts = [
    { name: 'local', source: here },
    { name: 'box', source: there, transport: { id: 'box', mayShareFiles: true } },
  ];
  const found: string[] = [];
  const onSession = ({ host, id }) => found.push(`${host} ${id}`);
  await scan(optionsFor(here, { hosts, adapters: [plainAgent()] }), { kind: 'audit' }, { onSession });
  expect(found.sort()).toEqual(['box c', 'local a', 'local b']);
});

test('a worker that cannot start leaves its files to the main thread', async () => {
  const hosts = [{ name: 'local', source: await warmed(), workerScript: join(cacheFolder, 'missing.js') }];
  const found: string[] = [];
  const listener = { inBackground: true, onSession: ({ id }) => found.push(id) };
  await scan(optionsFor(undefined, { hosts, adapters: [plainAgent()] }), { kind: 'audit' }, listener);
  expect(found.sort()).toEqual(['a', 'b']);
});
