import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { open } from '../../../src/adapters/cline/records.ts';
import { toRows } from '../../../src/session/row.ts';
import { sourceWith, statesOn } from '../../support/fleet.ts';
import { loadMoment, replay } from '../../support/replay.ts';

async function read(name, input, content) {
  const messages = [
    { role: 'assistant', content: [{ type: 'tool_use', id: 'c1', name, input }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c1', content }] },
  ];
  const states = await statesOn(
    sourceWith({ '.cline/data/sessions/s1/s1.messages.json': JSON.stringify({ messages }) }),
  );
  return { timeline: states[0].session.timeline, row: toRows(states)[0] };
}

test("tokens equal the totals in Cline's own manifest", async () => {
  const name = 'cline/approval-given/finished';
  const manifest = loadMoment(name).files.find(({ path }) => !path.endsWith('.messages.json'));
  const { inputTokens, cacheReadTokens, outputTokens } = JSON.parse(manifest.content).metadata.usage;
  expect(await replay(name)).toMatchObject([
    { tokens: { input: inputTokens, cached: cacheReadTokens, output: outputTokens } },
  ]);
});

test('each file of one call is a read of its own', async () => {
  const files = [{ path: '/a.ts' }, { path: '/gone.ts' }, { path: '/b.ts', start_line: 3, end_line: 4 }];
  const results = [
    { result: 'a', success: true },
    { error: 'ENOENT', success: false },
    { result: 'b', success: true },
  ];
  const { row } = await read('read_files', { files }, results);
  expect(row.hotspots.map(({ path, partial }) => [path, partial]).sort(([a], [b]) => a.localeCompare(b))).toEqual([
    ['/a.ts', 0],
    ['/b.ts', 1],
  ]);
});

test('commands that are approved together are one call, which fails if any does', async () => {
  const results = [
    { result: '', success: true },
    { result: 'no', error: 'Command exited with code 2', success: false },
  ];
  const { timeline } = await read('run_commands', { commands: ['make', { command: 'npm', args: ['test'] }] }, results);
  expect(timeline).toMatchObject([
    { text: expect.stringMatching(/make[^]*npm test/), call: { outcome: 'failed', exitCode: 2 } },
  ]);
});

test('a request needs no pane, in the daemon too', async () => {
  for (const name of ['cline/approval-given/pending', 'cline/in-daemon/pending'])
    expect((await replay(name, (moment) => delete moment.panes))[0]).toMatchObject({ state: 'waiting', certain: true });
});

test("the binary that npm's wrapper runs under a hidden name is found", async () => {
  const rename = ({ processes }) =>
    processes.forEach(({ argv }) => argv[0] === 'cline' && (argv[0] = '/lib/cline/bin/.cline'));
  expect(await replay('cline/approval-given/pending', rename)).toMatchObject([{ state: 'waiting', certain: true }]);
});

test('leaving after an interrupt is no crash, and a kill at a request is one', async () => {
  const exit = (moment) => (moment.processes = []);
  expect(await replay('cline/slow-model/interrupted', exit)).toMatchObject([{ state: 'done', concerns: [] }]);
  expect(await replay('cline/approval-given/pending', exit)).toMatchObject([{ concerns: [{ kind: 'crashed' }] }]);
});

test('a manifest that is caught empty in mid-rewrite still gives the session its folder', async () => {
  const manifest = '.cline/data/sessions/s1/s1.json';
  const source = sourceWith({ [manifest]: '' });
  const opening = open({ path: `${source.machine.home}/${manifest.replace('.json', '.messages.json')}` }, source);
  await setImmediate();
  source.write(`${source.machine.home}/${manifest}`, '{"cwd":"/shop"}');
  expect(await opening).toMatchObject({ cwd: '/shop' });
});
