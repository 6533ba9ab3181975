import { expect, test } from 'vitest';
import { usageReport } from '../../../src/features/history/usage/report.ts';
import { createWorld } from '../../cli/world.ts';
import { claudeFile, codexFile, uuidOf } from './transcripts.ts';

const [A, B, C] = [1, 2, 3].map(uuidOf);
const MINUTE = 60_000;
const turn = (at, tokens, more = {}) => [
  { at, prompt: 'go' },
  { at, reply: 'done', tokens, ...more },
];

function worldWith(...files) {
  const world = createWorld();
  for (const [path, text] of files.flatMap(Object.entries)) world.write(path, text);
  const json = async (args, env) =>
    JSON.parse((await world.run(['usage', '--json', '--since', 'all', ...args], env)).stdout);
  const inputs = async (args = [], env = {}) =>
    Object.fromEntries((await json(args, env)).map(({ key, tokens }) => [key, tokens.input]));
  return { ...world, json, inputs };
}

test('a request counts on its local day, across midnight and a change of clocks, from the cache too', async () => {
  // New York's 2 November 2025 had 25 hours: from 04:00 UTC to 05:00 UTC the next day.
  const times = ['02T03:59:59', '02T04:00:00', '03T04:59:59', '03T05:00:00'].map((time) =>
    Date.parse(`2025-11-${time}Z`),
  );
  const steps = times.flatMap((at, index) => turn(at, 10 ** index));
  const world = worldWith(claudeFile(A, steps), codexFile(B, steps));
  expect(await world.inputs([], { TZ: 'America/New_York' })).toEqual({
    '2025-11-01': 2,
    '2025-11-02': 220,
    '2025-11-03': 2000,
  });
  expect(await world.inputs([], { TZ: 'Asia/Kathmandu' })).toEqual({ '2025-11-02': 22, '2025-11-03': 2200 });
  expect(await world.inputs(['--by', 'week'], { TZ: 'America/New_York' })).toEqual({
    '2025-10-27': 222,
    '2025-11-03': 2000,
  });
  expect(await world.inputs(['--by', 'month'])).toEqual({ '2025-11': 2222 });
});

test('forks, copies and subagents count each request once', async () => {
  const past = turn(Date.UTC(2026, 0, 5), 1);
  const original = claudeFile(A, [...past, ...turn(Date.UTC(2026, 0, 6), 10)]);
  const [[path, text]] = Object.entries(original);
  const world = worldWith(
    original,
    { [path.replace('.claude', 'backup')]: text },
    claudeFile(B, [...past, { at: Date.UTC(2026, 0, 7), prompt: 'again' }, ...turn(Date.UTC(2026, 0, 7), 100)], {
      origin: A,
    }),
    claudeFile(A, turn(Date.UTC(2026, 0, 6), 1000), { agent: 'a1' }),
  );
  world.configure('[agents.claude]\nextra_homes = ["~/backup"]');
  expect(await world.inputs(['--by', 'session'])).toEqual({ [A]: 1011, [B]: 100 });
  expect(await world.json(['--by', 'host'])).toMatchObject([{ key: 'local', sessions: 2, tokens: { input: 1111 } }]);
});

test('one id on two hosts is one session only if both began at the same time', () => {
  const goose = (host, ...minutes) => ({
    id: '20261221_1',
    vendor: 'goose',
    host,
    clockOffset: 0,
    correctTime: (time) => time,
    result: { minutes: minutes.map((minute) => [minute, 'model', { input: 1 }, 1]), waits: [] },
  });
  const { total } = usageReport([goose('local', 1), goose('backup', 1, 2), goose('devbox', 5)], 'host', 0, () => true);
  expect([total.sessions.size, total.tokens.input]).toEqual([2, 3]);
});

test('--by session tells apart ids that begin with the same time', async () => {
  const ids = [1, 2].map((last) => `019b7a10-0000-7000-8000-00000000000${last}`);
  const world = worldWith(...ids.map((id) => codexFile(id, turn(Date.now(), 1))));
  const { stdout } = await world.run(['usage', '--by', 'session']);
  for (const id of ids) expect(stdout).toContain(`${id} codex shop`);
});

test('a record from the future counts when its file was written', async () => {
  const world = worldWith(claudeFile(A, turn(Date.UTC(2977, 0, 5), 1)));
  const [days, [{ matches }], { period }] = [
    await world.inputs(),
    JSON.parse((await world.run(['search', 'go', '--json'])).stdout),
    JSON.parse((await world.run(['audit', '--json'])).stdout),
  ];
  const times = [Date.parse(Object.keys(days)[0]), matches[0].at * 1000, period.to * 1000];
  for (const time of times) expect(Math.abs(time - Date.now())).toBeLessThan(2 * 86_400_000);
});

test('thirty days count by default, by the time of each request', async () => {
  const daysAgo = (days) => Date.now() - days * 86_400_000;
  const world = worldWith(claudeFile(A, [...turn(daysAgo(31), 1), ...turn(daysAgo(29), 10)]));
  expect(JSON.parse((await world.run(['usage', '--json', '--by', 'project'])).stdout)).toEqual([
    {
      key: 'shop',
      sessions: 1,
      tokens: { input: 10, cached: null, cache_write: null, output: 10, reasoning: null },
      cost_usd: (10 * 3 + 10 * 15) / 1e6,
      unpriced_sessions: 0,
    },
  ]);
});

test('the table says what it leaves out, and how long agents waited', async () => {
  const at = Date.UTC(2026, 0, 5, 12);
  const world = worldWith(
    claudeFile(A, [
      { at, prompt: 'go' },
      { at, ask: 'Which?', answeredAt: at + 80 * MINUTE, tokens: 100_000 },
    ]),
    codexFile(B, turn(at, 500), { model: 'unheard-of' }),
  );
  expect(await world.json(['--by', 'model'])).toMatchObject([
    { key: 'claude-sonnet-4-5', cost_usd: 0.30015, unpriced_sessions: 0 },
    { key: 'unheard-of', cost_usd: null, unpriced_sessions: 1 },
  ]);
  const { stdout } = await world.run(['usage', '--since', 'all'], { TZ: 'UTC' });
  expect(stdout).toMatch(/^Mon Jan 5 +2 +101k +0% +20 +≥\$0\.30 █+ +1h 20m$/m);
  expect(stdout).toContain('1 session on unheard-of has no price');
  const narrow = await world.run(['usage', '--since', 'all', '--by', 'session'], { COLUMNS: '40' });
  expect(Math.max(...narrow.stdout.split('\n').map(({ length }) => length))).toBeLessThanOrEqual(40);
  expect(narrow.stdout).toContain('$0.30');
});

test('it says when a rate limit will run out, and which session is using it', async () => {
  const now = Date.now();
  const limits = (used_percent) => ({
    primary: { used_percent, window_minutes: 300, resets_at: Math.round(now / 1000) + 4 * 3600 },
  });
  const world = worldWith(
    codexFile(
      B,
      [...turn(now - 30 * MINUTE, 90_000, { limits: limits(40) }), ...turn(now, 90_000, { limits: limits(70) })],
      { cwd: '/src/heavy' },
    ),
    codexFile(C, turn(now - 10 * MINUTE, 100), { cwd: '/src/light' }),
  );
  const runsOut = new Date(now + 30 * MINUTE).toISOString().slice(11, 16);
  expect((await world.run(['usage'], { TZ: 'UTC' })).stdout).toContain(
    `codex 5h 70% runs out ${runsOut} at this pace (mostly heavy)`,
  );
});
