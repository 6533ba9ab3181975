import { describe, expect, test } from 'vitest';
import { codex } from '../../../src/adapters/codex/index.ts';
import { jsonLines, rowsOn, sourceWith } from '../../support/fleet.ts';
import {
  call,
  callsIn,
  context,
  count,
  CWD,
  event,
  eventsOf,
  fixture,
  ID,
  item,
  meta,
  ofKind,
  pathOf,
  response,
  stamped,
  START,
  usage,
} from './records.ts';

async function rowOf(records, files = {}) {
  const source = sourceWith({ [pathOf(ID)]: jsonLines(stamped([meta(), ...records])), ...files });
  return (await rowsOn(source, { now: () => START + 60_000 }))[0];
}
const said = (role, ...texts) =>
  response('message', { role, content: texts.map((text) => ({ type: 'input_text', text })) });
const textsOf = (records, kind) => ofKind(eventsOf([meta(), ...records]), kind).map(({ text }) => text);

describe('what was said', () => {
  test('a file with no envelope names its folder only in injected context', async () => {
    const records = fixture('no-envelope');
    const [row] = await rowsOn(sourceWith({ [pathOf(records[0].id)]: jsonLines(records) }));
    expect(row).toMatchObject({ cwd: CWD, branch: 'main', last_user: 'Read the cart', last_agent: 'It is empty.' });
    expect(eventsOf(records).at(-1)).toMatchObject({ kind: 'turn', phase: 'completed' });
    expect(row.hotspots).toMatchObject([{ path: `${CWD}/cart.js`, reads: 1 }]);
    expect(codex.recognises(records[0])).toBe(true);
  });

  test('a prompt that is written twice counts once, and injected context never', () => {
    const injected = said(
      'user',
      '# AGENTS.md instructions for /shop\n\nBe brief.',
      '<environment_context>\n</environment_context>',
    );
    const turn = (text) => [said('user', text), event('user_message', { message: text })];
    expect(textsOf([injected, ...turn('Go'), said('user', 'Warning: injected'), ...turn('Go')], 'prompt')).toEqual([
      'Go',
      'Go',
    ]);
  });

  test.each([
    ['# Context from my IDE setup:\n\n## Open tabs:\n- a.js\n\n## My request for Codex:\nFix it', 'Fix it'],
    ['<my_tag>is kept</my_tag>', '<my_tag>is kept</my_tag>'],
  ])('the prompt in %j is %j', (text, prompt) => {
    expect(textsOf([item('UserMessage', { content: [{ type: 'text', text }] })], 'prompt')).toEqual([prompt]);
  });

  test("a turn's end supplies a reply that nothing else did", () => {
    const end = event('task_complete', { last_agent_message: 'Done.' });
    expect(
      textsOf(
        [event('task_started'), end, event('task_started'), event('agent_message', { message: 'Done.' }), end],
        'reply',
      ),
    ).toEqual(['Done.', 'Done.']);
  });

  test("an encrypted task is shown by its name, and never as a subagent's prompt", () => {
    const content = [{ text: 'Message Type: NEW_TASK\nSender: /root\nPayload:\n' }, { encrypted_content: 'gAAAAABq' }];
    const events = eventsOf([
      call('a', 'spawn_agent', { task_name: 'audit', message: 'gAAAAABq' }),
      response('agent_message', { content }),
    ]);
    expect(events).toMatchObject([{ action: { type: 'delegate', task: 'audit' } }]);
  });

  test('the history is the fallback for the last prompt, and the index gives the latest title', async () => {
    const files = {
      '.codex/history.jsonl': jsonLines(
        ['First', 'Second', '!ls', '/compact'].map((text) => ({ session_id: ID, text })),
      ),
      '.codex/session_index.jsonl': jsonLines(['Old', 'New'].map((thread_name) => ({ id: ID, thread_name }))),
    };
    expect(await rowOf([], files)).toMatchObject({ last_user: 'Second', title: 'New' });
    expect(await rowOf([event('user_message', { message: 'Own' })], files)).toMatchObject({ last_user: 'Own' });
  });
});

describe('usage', () => {
  const inputOf = async (...records) => (await rowOf(records)).tokens.input;
  const reported = (tokens) => ({ type: 'token_usage_record', payload: { usage: tokens } });

  test('a repeated count is counted once', async () => {
    expect(
      await inputOf(
        count(usage(100, 1)),
        count(usage(100, 1)),
        event('token_count', { info: null }),
        count(usage(200, 2), usage(100, 1)),
      ),
    ).toBe(200);
  });

  test('a request with a record of its own is counted once, and before its count', async () => {
    const first = [reported(usage(100, 1)), count(usage(100, 1))];
    expect(await inputOf(...first, reported(usage(50, 1)))).toBe(150);
    expect(
      await inputOf(...first, reported(usage(50, 1)), count(usage(100, 1)), count(usage(150, 2), usage(50, 1))),
    ).toBe(150);
  });

  test('a count with only totals gives their growth', async () => {
    expect(await inputOf(count(usage(100, 1), null), count(usage(250, 2), null))).toBe(250);
  });

  test('a compaction empties the context at no cost', async () => {
    const records = [event('task_started', { model_context_window: 1000 }), count(usage(900, 1))];
    expect(await rowOf(records)).toMatchObject({ context_percent: 90 });
    const after = count(usage(900, 1), { ...usage(0, 0), total_tokens: 100 });
    expect(await rowOf([...records, after])).toMatchObject({ context_percent: 10, tokens: { input: 900 } });
  });

  test("the account's windows reset at a time or after one, and a model's own are left out", () => {
    const limits = {
      primary: { used_percent: 42, window_minutes: 300, resets_at: 1_800_000_000 },
      secondary: { used_percent: 7, resets_in_seconds: 60 },
    };
    const records = [limits, { ...limits, limit_id: 'codex_spark' }].map((rate_limits) =>
      event('token_count', { rate_limits }),
    );
    expect(eventsOf(stamped(records))).toMatchObject([
      {
        limits: [
          { usedPercent: 42, windowMinutes: 300, resetsAt: 1_800_000_000_000 },
          { usedPercent: 7, resetsAt: START + 60_000 },
        ],
      },
    ]);
  });
});

describe('a failed turn', () => {
  const failed = (message) => event('task_complete', { error: { message } });

  test('by a usage limit gives the reset time in few words', async () => {
    const row = await rowOf([
      failed('You’ve hit your usage limit. Upgrade (https://example.com/pro) or try again at 11:59 AM.'),
    ]);
    expect(row).toMatchObject({ state: 'error', needs: 'You’ve hit your usage limit. Try again at 11:59 AM.' });
  });

  test('by a usage limit with no time takes that of the window that is used up', async () => {
    const limits = event('token_count', {
      rate_limits: { primary: { used_percent: 100, resets_at: START / 1000 + 3600 } },
    });
    expect((await rowOf([limits, failed('You’ve hit your usage limit.')])).needs).toContain('at 2026-03-01 11:00 UTC');
  });

  test('stays failed where the error was an event of its own', async () => {
    const records = [event('task_started'), event('error', { message: 'stream closed' }), event('task_complete')];
    expect(await rowOf(records)).toMatchObject({ state: 'error', needs: 'stream closed' });
  });
});

test.each([
  [{}, 'likely'],
  [{ approval_policy: 'never' }, undefined],
  [{ approvals_reviewer: 'auto_review' }, undefined],
])('under %j an escalated command asks: %s', (settings, asks) => {
  const escalated = call('a', 'exec_command', { cmd: 'ls', sandbox_permissions: 'require_escalated' });
  expect(eventsOf([context(settings), escalated]).at(-1).asks).toBe(asks);
});

test('a kind of record that is not known is reported', () => {
  const records = [{ type: 'novel', payload: {} }, event('constructor'), item('Hologram')];
  expect(eventsOf(records).map(({ type }) => type)).toEqual(['novel', 'constructor', 'Hologram']);
});

test('only lines that say nothing are skipped', () => {
  const skips = (record) => codex.skips(JSON.stringify(stamped([record])[0]).slice(0, 256));
  expect([response('reasoning'), said('developer', 'Rules'), { type: 'world_state', payload: {} }].map(skips)).toEqual([
    true,
    true,
    true,
  ]);
  expect(
    [said('user', '"type":"reasoning"'), event('agent_message', { message: '"role":"developer"' })].map(skips),
  ).toEqual([false, false]);
});

describe('codex exec --json', async () => {
  const reader = await codex.headless();
  const read = async (records) => {
    const state = await reader.open();
    return records.flatMap((record) => reader.read(record, state));
  };

  test('gives each call, plan and reply once', async () => {
    const records = fixture('exec-json');
    const events = await read(records);
    expect([reader.recognises(records[0]), codex.recognises(records[0])]).toEqual([true, false]);
    expect(callsIn(events)).toMatchObject([
      { action: { command: 'cat prices.toml' }, outcome: 'ok', output: 'vat = 19\n' },
      { action: { changes: [{ change: 'update', path: `${CWD}/prices.toml` }] }, outcome: 'ok' },
      { action: { command: 'grep 19 prices.toml' }, outcome: 'failed', exitCode: 1 },
    ]);
    expect(ofKind(events, 'plan')).toHaveLength(3);
    expect(events.slice(-3)).toMatchObject([
      { text: 'The VAT rate is now 21.' },
      { tokens: { input: 48_000, cached: 32_000, output: 1200, reasoning: 400 } },
      { phase: 'completed' },
    ]);
  });

  test('fails on a failed turn, and not on a retry', async () => {
    const records = [
      { type: 'error', message: 'Reconnecting… 1/5' },
      { type: 'turn.failed', error: { message: 'No quota' } },
    ];
    expect(await read(records)).toEqual([{ kind: 'turn', phase: 'failed', error: 'No quota' }]);
  });
});
