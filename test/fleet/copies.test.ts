import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { adapters } from '../../src/adapters/index.ts';
import { toRows } from '../../src/session/row.ts';
import { scan } from '../../src/features/history/scan/index.ts';
import { jsonLines, optionsFor, rowsOn, sourceWith } from '../support/fleet.ts';
import { watching } from '../support/plain-agent.ts';

function turn(number) {
  const stamp = (step) => ({ uuid: `${number}-${step}`, timestamp: new Date(number * 60_000 + step), cwd: '/shop' });
  const read = { type: 'tool_use', id: `t${number}`, name: 'Read', input: { file_path: '/shop/cart.js' } };
  const usage = { input_tokens: 100, output_tokens: 1 };
  return [
    { ...stamp(0), type: 'user', message: { content: `Prompt ${number}` } },
    { ...stamp(1), type: 'assistant', message: { id: `m${number}`, content: [read], usage } },
    { ...stamp(2), type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: read.id, content: 'x' }] } },
  ];
}

const pathOf = (id) => `.claude/projects/-shop/${id}.jsonl`;
const transcript = (sessionId, turns) => jsonLines(turns.flatMap(turn).map((record) => ({ ...record, sessionId })));
const store = (sessions) =>
  sourceWith(Object.fromEntries(Object.entries(sessions).map(([id, turns]) => [pathOf(id), transcript(id, turns)])));
const inputs = (rows) => Object.fromEntries(rows.map((row) => [row.session_id, row.tokens?.input]));

test.each([
  ['a fork', { z: [1, 2], a: [1, 2, 3] }, { z: 200, a: 100 }],
  ['a fork whose parent had gone on', { z: [1, 2], a: [1, 3, 4] }, { z: 200, a: 200 }],
  ['a fork of a fork', { z: [1], b: [1, 2], a: [1, 2, 3] }, { z: 100, b: 100, a: 100 }],
  ['strangers', { a: [1], b: [2] }, { a: 100, b: 100 }],
])('with no mark on it, the past of %s is counted once', async (_name, sessions, expected) => {
  expect(inputs(await rowsOn(store(sessions)))).toEqual(expected);
  const reads = {};
  await scan(
    optionsFor(store(sessions)),
    { kind: 'audit' },
    {
      onSession: ({ id, result }) => (reads[id] = result.readCalls.count * 100),
    },
  );
  expect(reads).toEqual(expected);
});

test('the two are compared only once', async () => {
  const cacheFolder = mkdtempSync(join(tmpdir(), 'fleetwatch-cache-'));
  onTestFinished(() => rmSync(cacheFolder, { recursive: true }));
  const source = store({ parent: [1], fork: [1, 2] });
  await rowsOn(source, { cacheFolder });
  const read = vi.spyOn(source, 'read');
  expect(inputs(await rowsOn(source, { cacheFolder }))).toEqual({ parent: 100, fork: 100 });
  expect(read.mock.calls.flat(2).filter(({ path }) => path.includes('/projects/'))).toEqual([]);
});

test('a scan counts a fork once whenever it appears, and in full when its parent has gone', async () => {
  const cacheFolder = mkdtempSync(join(tmpdir(), 'fleetwatch-cache-'));
  onTestFinished(() => rmSync(cacheFolder, { recursive: true }));
  const source = store({ parent: [1] });
  const reads = async () => {
    const found = {};
    const onSession = ({ id, result }) => (found[id] = result.readCalls.count);
    await scan(optionsFor(source, { cacheFolder }), { kind: 'audit' }, { onSession });
    return found;
  };
  expect(await reads()).toEqual({ parent: 1 });
  source.write(`/home/user/${pathOf('fork')}`, transcript('fork', [1, 2]), 1000);
  expect([await reads(), await reads()]).toEqual(Array.from({ length: 2 }, () => ({ parent: 1, fork: 1 })));
  source.remove(`/home/user/${pathOf('parent')}`);
  expect(await reads()).toEqual({ fork: 2 });
});

test('a fork made while watching is counted once too', async () => {
  const source = store({ parent: [1] });
  const fleet = watching(source, { adapters });
  await fleet.settled();
  source.write(`/home/user/${pathOf('fork')}`, transcript('fork', [1, 2]));
  const reads = () => fleet.state().sessions.map(({ session }) => session.reads.files[0].reads);
  await expect.poll(reads, { timeout: 20_000 }).toEqual([1, 1]);
});

test('a fork that was first seen half written is compared again', async () => {
  const source = store({ parent: [1, 2], fork: [1] });
  const fleet = watching(source, { adapters });
  await fleet.settled();
  source.append(`/home/user/${pathOf('fork')}`, transcript('fork', [2, 3]));
  await expect
    .poll(() => inputs(toRows(fleet.state().sessions)), { timeout: 20_000 })
    .toEqual({ parent: 200, fork: 100 });
});

test('a look for rows alone follows what another command has since found out about two copies', async () => {
  const cacheFolder = mkdtempSync(join(tmpdir(), 'fleetwatch-cache-'));
  onTestFinished(() => rmSync(cacheFolder, { recursive: true }));
  const source = store({ a: [1], b: [1] });
  await rowsOn(source, { cacheFolder, rowsOnly: true });
  source.append(`/home/user/${pathOf('a')}`, transcript('a', [2]));
  await rowsOn(source, { cacheFolder });
  expect(inputs(await rowsOn(source, { cacheFolder, rowsOnly: true }))).toEqual({ a: 100, b: 100 });
});

test('a session that has gained a copy is compared with it only once, for rows too', async () => {
  const cacheFolder = mkdtempSync(join(tmpdir(), 'fleetwatch-cache-'));
  onTestFinished(() => rmSync(cacheFolder, { recursive: true }));
  const source = store({ parent: [1] });
  const look = () => rowsOn(source, { cacheFolder, rowsOnly: true });
  await look();
  source.write(`/home/user/${pathOf('fork')}`, transcript('fork', [1, 2]));
  await look();
  const read = vi.spyOn(source, 'read');
  expect(inputs(await look())).toEqual({ parent: 100, fork: 100 });
  expect(read.mock.calls.flat(2).filter(({ path }) => path.includes('/projects/'))).toEqual([]);
});
