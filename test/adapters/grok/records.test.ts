import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { grok } from '../../../src/adapters/grok/index.ts';
import { toRows } from '../../../src/session/row.ts';
import { sourceWith, statesOn } from '../../support/fleet.ts';
import { replay } from '../../support/replay.ts';

const SESSION = '.grok/sessions/%2Fhome%2Fdev%2Fweb%20shop/s1';
const fixture = (name) => readFileSync(new URL(`../../../fixtures/grok/${name}.jsonl`, import.meta.url), 'utf8');

async function read(transcript, more = {}) {
  const states = await statesOn(sourceWith({ [`${SESSION}/updates.jsonl`]: transcript, ...more }));
  const [row] = toRows(states);
  return { row, session: states[0].session };
}

test('each call ends as ok, failed or declined', async () => {
  const { row, session } = await read(fixture('call-outcomes'));
  expect(session.timeline.flatMap(({ text, call }) => (call ? [[text, call.outcome, call.exitCode]] : []))).toEqual([
    ['make', 'failed', 2],
    ['cart.js', 'ok', undefined],
    ['gone.js', 'failed', undefined],
    ['prices.toml', 'ok', undefined],
    ['till.set_rate', 'ok', undefined],
    ['notes.md', 'declined', undefined],
  ]);
  expect(Object.keys(session.changedFiles)).toEqual(['/home/dev/web shop/prices.toml']);
  expect(row.hotspots).toMatchObject([{ path: '/home/dev/web shop/cart.js', reads: 1, partial: 1 }]);
});

test('only what was typed is a prompt', async () => {
  const { session } = await read(fixture('injected-text'));
  expect(session.timeline.filter(({ kind }) => kind === 'prompt').map(({ text }) => text)).toEqual([
    '/review',
    'Skip the tests',
    '!ls',
  ]);
  expect(session.lastReply).toBe('It is over.');
});

test("tokens and the agent's own cost add up over the turns", async () => {
  const { row, session } = await read(fixture('cost-of-each-turn'), {
    [`${SESSION}/signals.json`]: '{"contextWindowTokens":256000}',
    [`${SESSION}/summary.json`]: '{"generated_title":"Counting","head_branch":"main"}',
  });
  expect(row).toMatchObject({
    title: 'Counting',
    branch: 'main',
    tokens: { input: 2000, cached: 1600, output: 80 },
    cost_usd: 0.75,
    context_percent: 25,
  });
  expect(session).toMatchObject({ compactions: 1, unknownRecords: {} });
});

test("one turn with no cost leaves the session without the agent's own", async () => {
  const { session } = await read(fixture('cost-of-each-turn').replace(',"costUsdTicks":2500000000', ''));
  expect(session.usage.costUsd).toBeUndefined();
});

test('neither a subagent nor a fork counts a token again', async () => {
  const [fork, original] = await replay('grok/fork/forked');
  const REQUEST = 1200;
  expect(original).toMatchObject({ tokens: { input: 3 * REQUEST }, subagents: [{ tokens: { input: REQUEST } }] });
  expect(fork).toMatchObject({ tokens: { input: REQUEST }, forked_from: original.session_id });
});

test('a subagent that outlasts the turn is not taken from its total', async () => {
  expect(await replay('grok/subagent/child-finished')).toMatchObject([
    { tokens: { input: 3600 }, subagents: [{ tokens: { input: 2400 } }] },
  ]);
});

test('a rate limit is an error with its reason', async () => {
  expect(await replay('grok/api-error/limited')).toMatchObject([
    { needs: expect.stringContaining('Too many tokens this minute') },
  ]);
});

test('GROK_HOME moves the home', () => {
  expect(grok.home({ home: '/home/dev', env: { GROK_HOME: '/srv/grok' } })).toBe('/srv/grok');
});
