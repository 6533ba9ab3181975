// Each request is priced by what it was, and the context is what the latest one held.
import { expect, test } from 'vitest';
import { claude, codex, copilot, gemini, pi, sessionOf } from '../support/records.ts';
import { replay } from '../support/replay.ts';

const rowOf = async (vendor, ...records) =>
  (await sessionOf(vendor, [vendor.start(), vendor.prompt('Go'), ...records])).row;
const NONE = { input_tokens: 0, output_tokens: 0 };
const OPUS = { model: 'claude-opus-4-6' };

test.each([
  [
    'a one-hour cache write',
    { cache_creation_input_tokens: 100_000, cache_creation: { ephemeral_1h_input_tokens: 60_000 } },
    {},
    0.51,
  ],
  ['a cache write given only by its parts', { cache_creation: { ephemeral_5m_input_tokens: 100_000 } }, {}, 0.375],
  ['fast mode', { input_tokens: 100_000, output_tokens: 10_000, speed: 'fast' }, OPUS, 4.5],
  ['inference kept in the US', { input_tokens: 100_000, inference_geo: 'us' }, OPUS, 0.55],
  ['searches on the server', { input_tokens: 1000, server_tool_use: { web_search_requests: 3 } }, {}, 0.033],
  ['a long context', { input_tokens: 300_000, output_tokens: 1000 }, { model: 'claude-sonnet-4-5' }, 1.8225],
  ["another maker's model behind a gateway", { input_tokens: 100_000 }, { model: 'openai/gpt-5.4' }, 0.25],
  [
    'the default model',
    { input_tokens: 200, output_tokens: 80, cache_read_input_tokens: 6000, cache_creation_input_tokens: 400 },
    { model: 'claude-opus-5-6' },
    0.0056,
  ],
])('Claude: %s', async (_name, usage, message, usd) => {
  expect((await rowOf(claude, claude.reply('Done', { ...NONE, ...usage }, message))).cost_usd).toBe(usd);
});

test("Claude: an advisor's step counts once at its own price, and the context is the last step's", async () => {
  const step = { type: 'message', input_tokens: 60_000, output_tokens: 250 };
  const advisor = { type: 'advisor_message', model: 'claude-opus-4-7', input_tokens: 62_000, output_tokens: 4000 };
  const usage = { input_tokens: 120_000, output_tokens: 500, iterations: [step, advisor, step] };
  const blocks = ['One', 'Two'].map((text) => claude.reply(text, usage, { id: 'same' }));
  expect(await rowOf(claude, blocks)).toMatchObject({
    tokens: { input: 182_000, output: 4500 },
    cost_usd: 0.7775,
    context_percent: 30,
  });
});

test('Claude: a gateway that gives every reply one id, or counts only the last block', async () => {
  const replies = ['a', 'b'].map((requestId) => claude.reply('Done', {}, { id: 'same' }, { requestId }));
  expect((await rowOf(claude, replies)).tokens.input).toBe(2000);
  const blocks = [NONE, { input_tokens: 20_000 }].map((usage) => claude.reply('Done', usage, { id: 'late' }));
  expect(await rowOf(claude, blocks)).toMatchObject({ tokens: { input: 20_000 }, context_percent: 10 });
});

test("Claude: the agent's own figure is used, but not one that restarted at a resume", async () => {
  const cost = (outputTokens) => claude.record('cost-state', { totalCostUSD: 9, modelUsage: { m: { outputTokens } } });
  expect(await rowOf(claude, claude.reply('A'), claude.reply('B'), cost(20))).toMatchObject({
    cost_usd: 9,
    cost_estimated: false,
  });
  expect((await rowOf(claude, claude.reply('A'), cost(10), claude.reply('B'), cost(10))).cost_usd).toBe(0.0063);
  expect((await rowOf(claude, claude.reply('A', {}, {}, { costUSD: 2 }))).cost_usd).toBe(2);
});

test('the context falls at a compaction, or is unknown until the next request', async () => {
  const full = () => claude.reply('Done', { input_tokens: 180_000 });
  const sizes = { systemTokens: 10_000, conversationTokens: 2000, toolDefinitionsTokens: 800, tokenLimit: 128_000 };
  const rows = await Promise.all([
    rowOf(claude, full(), claude.compaction(10_000)),
    rowOf(copilot, copilot.compaction({ postCompactionTokens: 2000, ...sizes })),
    rowOf(claude, full(), claude.compaction()),
    rowOf(codex, codex.reply('Done', 450_000), codex.compaction()),
    rowOf(gemini, gemini.reply('Done'), gemini.compaction()),
  ]);
  expect(rows.map((row) => row.context_percent)).toEqual([5, 10, null, null, null]);
});

test.each([
  [{}, 10],
  [{ env: { CLAUDE_CODE_DISABLE_1M_CONTEXT: '1' } }, 50],
  [{ env: { CLAUDE_CODE_DISABLE_1M_CONTEXT: '0' } }, 10],
  [{ env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '400k' } }, 25],
  [{ env: { CLAUDE_CODE_MAX_CONTEXT_TOKENS: 125_000 } }, 80],
  [{ autoCompactWindow: 500_000 }, 20],
  [{ autoCompactWindow: 'auto' }, 10],
])("Claude's window under the settings %j", async (settings, percent) => {
  const records = [claude.prompt('Go'), claude.reply('Done', { input_tokens: 100_000 }, { model: 'claude-opus-5-6' })];
  const { row } = await sessionOf(claude, records, {
    '.claude/settings.json': `\uFEFF${JSON.stringify(settings)}\r\n`,
  });
  expect(row.context_percent).toBe(percent);
});

test.each([
  ['anthropic', 'claude-haiku-4-5', {}, 68],
  ['openai-codex', 'gpt-5.5', {}, 50],
  ['openai', 'gpt-5.5', {}, 50],
  ['openai', 'gpt-5.5', { modelOverrides: { 'gpt-5.5': { contextWindow: 1_360_000 } } }, 10],
])("Pi's window at %s for %s, with the settings %j", async (provider, model, settings, percent) => {
  const records = [pi.start(), pi.reply('Done', { provider, model, usage: { input: 136_000 } })];
  const files = { '.pi/agent/models.json': JSON.stringify({ providers: { [provider]: settings } }) };
  expect((await sessionOf(pi, records, files)).row.context_percent).toBe(percent);
});

test("OpenCode's window is the one that its settings give, in a file with comments too", async () => {
  const settings = (moment) => ({
    path: `${moment.env.HOME}/.config/opencode/opencode.jsonc`,
    modifiedAt: moment.now,
    content: '\uFEFF// Mine\r\n{"provider":{"mock":{"models":{"mock-1":{"limit":{"context":2400}}}}},}',
  });
  const [row] = await replay('opencode/approval-given/finished', (moment) => moment.files.push(settings(moment)));
  expect(row.context_percent).toBe(50);
});

test('Codex: each request pays its own tier and service level', async () => {
  const tier = (service_tier) => codex.event('thread_settings_applied', { thread_settings: { service_tier } });
  expect((await rowOf(codex, codex.reply('A', 100_000), codex.reply('B', 400_000))).cost_usd).toBe(2.250375);
  const levels = ['priority', 'flex', null].map((level) => [tier(level), codex.reply('A', 100_000)]);
  expect((await rowOf(codex, levels)).cost_usd).toBeCloseTo(0.25015 * 3.5, 5);
});

test("Codex: a tier on the request's own record counts", async () => {
  const record = codex.record('token_usage_record', { service_tier: 'priority', usage: { input_tokens: 100_000 } });
  expect((await rowOf(codex, record)).cost_usd).toBe(0.5);
});

test("Claude: replies under another session's id are copies only before the session's own", async () => {
  const other = () => claude.reply('B', {}, {}, { sessionId: '22222222-2222-4222-8222-222222222222' });
  expect((await rowOf(claude, other(), claude.reply('A'), other())).tokens.input).toBe(2000);
});

test('Codex: a total that restarts at a resume loses nothing', async () => {
  expect((await rowOf(codex, codex.reply('A', 5000, 5000), codex.reply('B', 3000, 3000))).tokens.input).toBe(8000);
});

const exit = (count, inputTokens, outputTokens, more = {}) =>
  copilot.record('session.shutdown', {
    currentModel: 'claude-sonnet-4.6',
    modelMetrics: { 'claude-sonnet-4.6': { requests: { count }, usage: { inputTokens, outputTokens } } },
    ...more,
  });

test.each([
  ['for the whole session', [2, 300_000, 900]],
  ['that restarted, though every count is higher', [1, 200_000, 800]],
])("Copilot: a second exit's totals %s", async (_name, totals) => {
  const row = await rowOf(
    copilot,
    copilot.reply('A', 100),
    exit(1, 100_000, 100),
    copilot.reply('B', 800),
    exit(...totals),
  );
  expect(row).toMatchObject({ model: 'claude-sonnet-4.6', tokens: { input: 300_000, output: 900 }, cost_usd: 0.9135 });
});

test("Copilot: the summary's request counts, and its own bill is the cost", async () => {
  const compaction = copilot.compaction({ compactionTokensUsed: { inputTokens: 500, outputTokens: 5 } });
  const row = await rowOf(
    copilot,
    copilot.reply('A', 10),
    compaction,
    exit(1, 1000, 10, { totalNanoAiu: 402_000_000 }),
  );
  expect(row).toMatchObject({ tokens: { input: 1500, output: 15 }, cost_usd: 0.00402, cost_estimated: false });
});

test('one model with no price leaves the session with none', async () => {
  expect((await rowOf(claude, claude.reply('A'), claude.reply('B', {}, { model: 'house-1' }))).cost_usd).toBeNull();
});
