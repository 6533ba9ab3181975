import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { toRows } from '../../../src/session/row.ts';
import { jsonLines, rowsOn, sourceWith, statesOn } from '../../support/fleet.ts';
import { replay } from '../../support/replay.ts';

const ID = '11111111-1111-4111-8111-111111111111';
const PARENT = '22222222-2222-4222-8222-222222222222';
const FOLDER = '.claude/projects/-home-dev-shop';
const fixture = (name) => readFileSync(new URL(`../../../fixtures/claude/${name}.jsonl`, import.meta.url), 'utf8');

async function read(name, change = (text) => text) {
  const states = await statesOn(sourceWith({ [`${FOLDER}/${ID}.jsonl`]: change(fixture(name)) }));
  return { session: states[0].session, row: toRows(states)[0] };
}

test("injected text is neither the user's words nor the agent's", async () => {
  expect((await read('injected-text-after-a-prompt')).row).toMatchObject({
    last_user: 'Fix the cart',
    last_agent: 'Fixed.',
  });
});

test('a prompt is shown as it was typed', async () => {
  const { session } = await read('wrapped-prompts');
  const texts = session.timeline.map(({ text }) => text.replace('\n', ' '));
  expect(texts).toEqual(['Explain this', '/ship 2.0', '/goal All tests pass', 'Why? TypeError', 'And the docs']);
});

test("a message's usage counts once, at its last value", async () => {
  const { row } = await read('usage-repeated-and-growing');
  expect(row).toMatchObject({ tokens: { input: 40_000, cached: 39_800, output: 60 }, context_percent: 10 });
});

test.for([
  ['claude-3-7-sonnet-20250219', 10],
  ['claude-opus-4-20250514', 10],
  ['claude-opus-4-6', 10],
  ['claude-opus-4-7', 2],
  ['claude-sonnet-5', 2],
  ['other-model', null],
])('the context of %s is %s% full', async ([model, percent]) => {
  const { row } = await read('usage-repeated-and-growing', (text) => text.replaceAll('claude-sonnet-4-5', model));
  expect(row.context_percent).toBe(percent);
});

test('a request larger than the usual window shows that the wide one is in use', async () => {
  const { row } = await read('usage-repeated-and-growing', (text) => text.replaceAll('19900', '299900'));
  expect(row.context_percent).toBe(30);
});

test('each call ends as ok, failed, declined or still open', async () => {
  const { session } = await read('outcomes');
  const calls = session.timeline.flatMap(({ kind, call }) =>
    call ? [[kind, call.outcome, call.exitCode, call.error]] : [],
  );
  expect(calls).toEqual([
    ['shell', 'ok', undefined, undefined],
    ['shell', 'failed', 2, 'Error: no tests'],
    ['edit', 'failed', undefined, 'String not found'],
    ['mcp', 'declined', undefined, undefined],
    ['web', undefined, undefined, undefined],
  ]);
});

test.for([
  ['usage-limit', "You've hit your session limit · resets 3pm (UTC)"],
  ['usage-limit-with-epoch-suffix', 'Claude AI usage limit reached'],
])('%s is an error with its reset time', async ([name, error]) => {
  const { row, session } = await read(name);
  expect(row.state).toBe('error');
  expect(session.turn.error).toBe(error);
  expect(session.usage.limits.windows).toMatchObject([{ usedPercent: 100, resetsAt: Date.parse('2026-03-01T15:00Z') }]);
});

test.for(['fork-with-parents-session-id', 'branch-written-twice'])('%s counts only its own work', async (name) => {
  const { row } = await read(name);
  expect(row).toMatchObject({ forked_from: PARENT, tokens: { output: 10 }, hotspots: [], last_agent: 'Same.' });
});

test.for([
  ['claude/fork/forked', [40, 40]],
  ['claude/odd-fork-with-reads/forked', [40, 160]],
  ['claude/odd-branch/branched', [80, 80]],
  ['claude/odd-older-fork/forked', [80, 120]],
  ['claude/clear/pending', [40, 40]],
])('at %s, each request is counted in one session', async ([moment, outputs]) => {
  const rows = await replay(moment);
  expect(rows.map(({ tokens }) => tokens.output).sort((a, b) => a - b)).toEqual(outputs);
});

test("a subagent in its parent's file adds its tokens and nothing else", async () => {
  const { row, session } = await read('subagent-inside-its-parents-file');
  expect(row).toMatchObject({ last_user: 'Go', tokens: { output: 20 } });
  expect(session).toMatchObject({ turn: { phase: 'started' }, entryCount: 2 });
});

test("a shell's folder moves its reads but not the session, and the user's title stays", async () => {
  const { row, session } = await read('renamed-then-retitled');
  expect(row).toMatchObject({ cwd: '/home/dev/shop', title: 'mine', cost_usd: 1.5 });
  expect(row.hotspots).toMatchObject([{ path: '/home/dev/shop/src/a.js' }]);
  expect(session.unknownRecords).toEqual({ 'brand-new': 1 });
});

test('subagents of every layout sit under their session, and files that are no session give no row', async () => {
  const briefed = (content) =>
    jsonLines([{ type: 'user', isSidechain: true, sessionId: ID, cwd: '/home/dev/shop', message: { content } }]);
  const rows = await rowsOn(
    sourceWith({
      [`${FOLDER}/${ID}.jsonl`]: fixture('outcomes'),
      [`${FOLDER}/agent-a1.jsonl`]: briefed('Beside'),
      [`${FOLDER}/agent-a2.jsonl`]: briefed('Warmup'),
      [`${FOLDER}/${ID}/subagents/agent-a3.jsonl`]: briefed('Below'),
      [`${FOLDER}/${ID}/subagents/agent-acompact-4.jsonl`]: briefed('Summarise'),
      [`${FOLDER}/${ID}/subagents/workflows/wf_1/agent-a5.jsonl`]: briefed('In a workflow'),
      [`${FOLDER}/${ID}/subagents/workflows/wf_1/journal.jsonl`]: jsonLines([{ type: 'started' }]),
      [`${FOLDER}/${PARENT}.jsonl`]: jsonLines([{ type: 'summary', summary: 'Earlier work', leafUuid: 'u1' }]),
    }),
  );
  expect(rows.map(({ subagents }) => subagents.map(({ title }) => title))).toEqual([
    ['Beside', 'Below', 'In a workflow'],
  ]);
});

test('an unreadable transcript is not taken for an empty one', async () => {
  const source = sourceWith({ [`${FOLDER}/${ID}.jsonl`]: fixture('outcomes') });
  source.read = async (ranges) => ranges.map(() => new Error('permission denied'));
  expect(await rowsOn(source)).toMatchObject([{ state: 'error' }]);
});
