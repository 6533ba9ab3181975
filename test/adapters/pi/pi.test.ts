import { expect, test } from 'vitest';
import { toRows } from '../../../src/session/row.ts';
import { jsonLines, sourceWith, statesOn } from '../../support/fleet.ts';
import { loadMoment, replay } from '../../support/replay.ts';

const withoutTmux = (moment) => delete moment.panes;

async function read(...entries) {
  const records = [
    { type: 'session', id: 's1', cwd: '/shop' },
    ...entries.map((each) => (each.role ? { type: 'message', message: each } : each)),
  ];
  const states = await statesOn(
    sourceWith({ '.pi/agent/sessions/--shop--/2026-01-01T09-00-00-000Z_s1.jsonl': jsonLines(records) }),
  );
  return { session: states[0].session, row: toRows(states)[0] };
}

test("tokens, cost and context are those of Pi's own footer", async () => {
  const name = 'pi/approval-given/finished';
  expect(loadMoment(name).panes[0].text).toMatch(/↑800 ↓80 R1\.6k .*\$0\.004 1\.2%/);
  const [row] = await replay(name);
  expect(row).toMatchObject({
    tokens: { input: 800 + 1600, cached: 1600, output: 80 },
    context_percent: 1,
    cost_estimated: false,
  });
  expect(row.cost_usd).toBeCloseTo(0.00408, 5);
});

test('a summary is paid for, but is not the context', async () => {
  const usage = { input: 1000, output: 10, cost: { total: 0.5 } };
  const { row, session } = await read(
    { role: 'assistant', model: 'm', usage, stopReason: 'stop' },
    { type: 'usage', model: 'm', usage: { ...usage, input: 7 } },
  );
  expect(row).toMatchObject({ tokens: { input: 1007 }, cost_usd: 1 });
  expect(session.usage.contextTokens).toBe(1000);
});

test("a skill, an attached file and the user's own command are not what they said", async () => {
  const said = async (content) =>
    (await read({ role: 'user', content }, { role: 'bashExecution', command: 'ls' })).row.last_user;
  expect(await said('<skill name="ship" location="/s">\nLong rules\n</skill>\n\nversion 2')).toBe(
    '/skill:ship version 2',
  );
  expect(await said('<file name="/shop/a.ts">\ncode\n</file>\nreview this')).toBe('review this');
});

test('a result says how the call ended', async () => {
  const ids = ['a', 'b', 'c'];
  const content = ids.map((id) => ({ type: 'toolCall', id, name: 'bash', arguments: { command: id } }));
  const result = (toolCallId, text, isError) => ({
    role: 'toolResult',
    toolName: 'bash',
    toolCallId,
    content: text,
    isError,
  });
  const { session } = await read(
    { role: 'assistant', content },
    result('a', 'ok', false),
    result('b', 'no\n\nCommand exited with code 3', true),
    result('c', 'Blocked by user', true),
  );
  expect(session.timeline.map(({ call }) => [call.outcome, call.exitCode])).toEqual([
    ['ok', 0],
    ['failed', 3],
    ['declined', undefined],
  ]);
});

test('a fork names its parent and counts only its own tokens', async () => {
  const [fork, parent] = await replay('pi/fork/forked');
  expect(fork).toMatchObject({ forked_from: parent.session_id, tokens: { output: 40 } });
});

test('a request is certain in a pane, and a maybe without one', async () => {
  expect(await replay('pi/approval-given/pending')).toMatchObject([{ state: 'waiting', certain: true }]);
  expect(await replay('pi/approval-given/pending', withoutTmux)).toMatchObject([{ state: 'waiting', certain: false }]);
});

test('a reply that quotes a dialog is none', async () => {
  const quote = ({ panes: [pane] }) => (pane.text += '\n─────\n\n─────\n~/shop');
  expect(await replay('pi/approval-given/pending', quote)).toMatchObject([{ state: 'active' }]);
});

test('with no pane, a running command still tells two in one folder apart', async () => {
  const rows = await replay('pi/two-in-one-folder/newer-killed', withoutTmux);
  expect(rows).toMatchObject([{ state: 'active', last_user: 'Build the release' }, { state: 'done' }]);
});

test("a subagent's process is not taken for the terminal's", async () => {
  const name = 'pi/subagent/child-running';
  const pids = loadMoment(name).processes.flatMap(({ argv, pid }) => (argv[0] === 'pi' ? pid : []));
  expect(pids).toHaveLength(2);
  expect(await replay(name)).toMatchObject([
    { pid: Math.min(...pids), subagents: [{ title: 'Crawl the docs', state: 'active' }] },
  ]);
});

test("an unused terminal does not take on a neighbour's dead session", async () => {
  const [unused] = loadMoment('pi/plain-turn/opened').panes;
  const rows = await replay('pi/approval-given/pending', ({ panes: [pane], processes }) => {
    Object.assign(pane, { title: unused.title, text: unused.text });
    for (const each of processes) each.startedAt -= 60_000;
  });
  expect(rows.map(({ state }) => state)).toEqual(['idle', 'done']);
});

test('leaving after a cancelled retry is no crash', async () => {
  expect(await replay('pi/retrying/cancelled', (moment) => (moment.processes = []))).toMatchObject([{ concerns: [] }]);
});
