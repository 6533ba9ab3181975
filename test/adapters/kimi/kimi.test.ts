import { expect, test } from 'vitest';
import { loadMoment, replay } from '../../support/replay.ts';

const withoutTmux = (moment) => delete moment.panes;

test("what is logged twice counts once, and the context is that of Kimi's own footer", async () => {
  const name = 'kimi/approval-given/finished';
  expect(loadMoment(name).panes[0].text).toContain('(1.2k/97.7k)');
  expect(await replay(name)).toMatchObject([
    { model: 'mock-1', tokens: { input: 2400, cached: 1600, output: 80 }, context_percent: 1 },
  ]);
});

test('a request needs no pane', async () => {
  expect(await replay('kimi/approval-given/pending', withoutTmux)).toMatchObject([{ state: 'waiting', certain: true }]);
});

test('a subagent has its own row and tokens, and an id that does not begin as its parent’s', async () => {
  const [{ session_id, tokens, subagents }] = await replay('kimi/subagent/child-finished');
  expect(tokens.output).toBe(80);
  expect(subagents).toMatchObject([
    { session_id: `agent-0-${session_id}`, state: 'done', tokens: { output: 80 }, last_agent: 'No dead links.' },
  ]);
});

test("with no pane, a request that may be a dead neighbour's is a maybe", async () => {
  const rows = await replay('kimi/two-in-one-folder/newer-killed', (moment) => {
    withoutTmux(moment);
    const build = moment.files.find(({ path, content }) => path.endsWith('wire.jsonl') && content.includes('build.sh'));
    const { time } = JSON.parse(build.content.trim().split('\n').at(-1));
    build.content += `${JSON.stringify({ type: 'turn.ended', reason: 'completed', time })}\n`;
  });
  expect(rows[0]).toMatchObject({ state: 'waiting', certain: false });
});

test('a session that was opened and never used has no row once it is closed', async () => {
  expect(await replay('kimi/clear/cleared', (moment) => (moment.processes = []))).toHaveLength(1);
});

test("an unused terminal does not take on a neighbour's dead session", async () => {
  const [unused] = loadMoment('kimi/plain-turn/opened').panes;
  const rows = await replay('kimi/approval-given/pending', ({ panes: [pane], processes }) => {
    Object.assign(pane, { title: unused.title, text: unused.text });
    for (const each of processes) each.startedAt -= 60_000;
  });
  expect(rows.map(({ state }) => state)).toEqual(['idle', 'done']);
});
