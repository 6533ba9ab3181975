// Agents write a result before its call, write a record twice, and append their history again.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isRepeat } from '../../src/adapters/shared/repeats.ts';
import { claude, codex, copilot, gemini, grok, pi, qwen, sessionOf } from '../support/records.ts';

const turn = fc.record({
  calls: fc.nat({ max: 3 }),
  /** Sort keys for the turn's calls and results. */
  order: fc.array(fc.nat(), { minLength: 6, maxLength: 6 }),
  compacts: fc.boolean(),
  /** A run of the records so far that is appended again, as fractions of their number. */
  replay: fc.option(fc.tuple(fc.nat({ max: 100 }), fc.nat({ max: 100 }))),
  doubles: fc.boolean(),
});

function summary({ row, session }) {
  const { tokens, cost_usd, last_user, last_agent, hotspots, context_percent, state } = row;
  const calls = session.timeline.flatMap(({ call }) => (call ? `${call.id} ${call.outcome}` : [])).sort();
  const { entryCount, compactions, openCalls, turn: latest } = session;
  return {
    tokens,
    cost_usd,
    last_user,
    last_agent,
    hotspots,
    context_percent,
    state,
    calls,
    entryCount,
    compactions,
    openCalls,
    latest: latest.number,
  };
}

describe.for(Object.entries({ claude, codex, copilot, gemini, grok, pi, qwen }))('%s', ([, vendor]) => {
  test('shuffled and repeated records give the session that the plain ones do', async () => {
    const property = fc.asyncProperty(fc.array(turn, { minLength: 1, maxLength: 8 }), async (turns) => {
      const plain = vendor.start();
      const messy = [...plain];
      for (const [number, { calls, order, compacts, replay, doubles }] of turns.entries()) {
        const prompt = vendor.prompt(`Question ${number}`);
        // Gemini writes a call and its result in one record.
        const ids = Array.from({ length: 'call' in vendor ? calls : 0 }, (_, at) => `c${number}-${at}`);
        const work = ids.flatMap((id) => [vendor.call(id, `cat ${id}.txt`), vendor.result(id, `text of ${id}`)]);
        const ending = [...vendor.reply(`Answer ${number}`), ...(compacts ? vendor.compaction() : [])];
        const shuffled = work.toSorted((a, b) => order[work.indexOf(a)] - order[work.indexOf(b)]);
        plain.push(...prompt, ...work, ...ending);
        messy.push(...[...prompt, ...shuffled, ...ending].flatMap((record) => (doubles ? [record, record] : [record])));
        if (replay) messy.push(...plain.slice(...replay.map((percent) => (plain.length * percent) / 100)));
      }
      const expected = summary(await sessionOf(vendor, plain));
      expect(expected).toMatchObject({ last_user: `Question ${turns.length - 1}`, openCalls: [] });
      expect(summary(await sessionOf(vendor, messy))).toEqual(expected);
    });
    await fc.assert(property, { numRuns: 30, seed: 15 });
  });
});

test('a stray result does not close a later call that uses its id again', async () => {
  const stray = claude.result('call_0', 'old');
  const later = { ...claude.call('call_0', 'sh publish.sh'), timestamp: '2026-12-02T10:00:00Z' };
  const { session } = await sessionOf(claude, [claude.prompt('Go'), stray, later]);
  expect(session.openCalls).toHaveLength(1);
});

test('a task whose result comes before its call is on the list', async () => {
  const [call, result] = [claude.call('t', { subject: 'Ship' }, 'TaskCreate'), claude.result('t', 'Task #1 created')];
  const { row, session } = await sessionOf(claude, [claude.prompt('Go'), result, call]);
  expect(row.todos).toEqual([{ text: 'Ship', status: 'pending' }]);
  expect(session.reads.calls).toEqual({});
});

test("a Codex item that comes before its call's record makes no second call", async () => {
  const item = codex.event('exec_command_end', { call_id: 'c', command: ['ls'], exit_code: 0 });
  const { session } = await sessionOf(codex, [
    codex.start(),
    codex.prompt('Go'),
    item,
    codex.call('c', 'ls'),
    codex.result('c', ''),
  ]);
  expect(session.timeline.filter(({ call }) => call)).toMatchObject([{ call: { outcome: 'ok' } }]);
});

test('repeats are known in a session of any length, in bounded space', () => {
  const seen = { hashes: [] };
  const times = Array.from({ length: 12_000 }, (_, at) => at + 1);
  expect(times.filter((at) => isRepeat(seen, `id-${at}`, at))).toEqual([]);
  expect(times.filter((at) => !isRepeat(seen, `id-${at}`, at))).toEqual([]);
  expect(seen.hashes.length).toBeLessThan(4097);
});

// Each of Claude Code's requests is noted twice, the second time with no time of its own.
test.each([
  [2100, 1],
  [2100, 2],
  [4200, 2],
])('%i requests after %i prompts, all appended again, count once', async (count, prompts) => {
  const records = [
    ...Array.from({ length: prompts }, () => claude.prompt('Go')),
    ...Array.from({ length: count }, () => claude.reply('Step')),
  ];
  const { row } = await sessionOf(claude, [...records, ...records]);
  expect(row.tokens.input).toBe(1000 * count);
});

describe('in a session that is too long to remember each record', () => {
  const run = (name, from, count) => Array.from({ length: count }, (_, step) => [`${name}-${step}`, from + step]);
  const repeatsIn = (seen, records) => records.filter(([id, at]) => isRepeat(seen, id, at)).length;

  test.each([
    ['the clock is set back a long way', [...run('a', 1000, 6000), ...run('b', 1100, 50)]],
    ['it steps back just before hashes are dropped', [...run('a', 1000, 2040), ...run('b', 3000, 3000)]],
    ['one old record turns up late', [...run('a', 1000, 6000), ['late', 999]]],
    ['one record is dated in the future', [['future', 9e12], ...run('a', 1000, 60_000)], 1],
  ])('if %s, each is new once', (_, records, skipped = 0) => {
    const seen = { hashes: [] };
    expect(repeatsIn(seen, records)).toBe(0);
    expect(repeatsIn(seen, records.slice(skipped))).toBe(records.length - skipped);
  });

  test('a prompt that was queued long ago is not new when history is appended again', async () => {
    const queued = claude.record('attachment', { attachment: { type: 'queued_command', prompt: 'Old words' } });
    const records = [
      queued,
      ...Array.from({ length: 1500 }, (_, at) => [claude.prompt(`Turn ${at}`), claude.reply('Done')]),
    ];
    const { row } = await sessionOf(claude, [...records, ...records]);
    expect(row.last_user).toBe('Turn 1499');
  });
});

test('a Copilot subagent that still runs is not forgotten for the many that have finished since', async () => {
  const of = (agentId, type) => ({ ...copilot.record(type, { toolCallId: agentId }), agentId });
  const brief = Array.from({ length: 60 }, (_, at) => [
    of(`s${at}`, 'subagent.started'),
    of(`s${at}`, 'subagent.completed'),
  ]);
  const records = [copilot.start(), copilot.prompt('Go'), of('slow', 'subagent.started'), brief];
  const { session } = await sessionOf(copilot, [...records, copilot.reply('Waiting for it.')]);
  expect(session.turn.phase).toBe('started');
});
