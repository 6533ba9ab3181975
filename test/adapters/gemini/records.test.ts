import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gemini } from '../../../src/adapters/gemini/index.ts';
import { toRows } from '../../../src/session/row.ts';
import { nameOf, rowsOn, sourceWith, statesOn } from '../../support/fleet.ts';

const CHAT = '.gemini/tmp/shop/chats/session-2026-06-01T09-00-5e55a0aa';
const fixture = (name) => readFileSync(new URL(`../../../fixtures/gemini/${name}`, import.meta.url), 'utf8');

async function read(name, more = {}) {
  const states = await statesOn(sourceWith({ [`${CHAT}.${name.split('.').at(-1)}`]: fixture(name), ...more }));
  const [row] = toRows(states);
  const { session } = states[0];
  const entries = (...kinds) => session.timeline.filter(({ kind }) => kinds.includes(kind));
  return { row, session, entries, texts: (kind) => entries(kind).map(({ text }) => text) };
}

test('a reply that is written three times counts once', async () => {
  const { row, session, texts } = await read('reply-written-three-times.jsonl');
  expect(row).toMatchObject({
    session_id: '5e55a0aa-0000-4000-8000-000000000001',
    cwd: '/home/dev/shop',
    tokens: { input: 2000, cached: 1600, output: 80, reasoning: 20 },
    hotspots: [{ path: '/home/dev/shop/cart.js', reads: 1, partial: 1, bytes: 10 }],
  });
  expect(texts('reply')).toEqual(['Reading it.', 'It is fine.']);
  expect(session.meta.contextWindow).toBe(1_048_576);
  expect(session.unknownRecords).toEqual({});
});

test('counts that are no numbers are blank, not zero', async () => {
  const reply = JSON.stringify({ id: 'a', type: 'gemini', content: 'Done.', tokens: { input: 'many' } });
  expect(await rowsOn(sourceWith({ [`${CHAT}.jsonl`]: `${reply}\n` }))).toMatchObject([{ tokens: null }]);
});

test("the project's own file names the folder before the injected context does", async () => {
  const { row } = await read('reply-written-three-times.jsonl', {
    '.gemini/tmp/shop/.project_root': '\uFEFF/srv/shop\r\n',
  });
  expect(row.cwd).toBe('/srv/shop');
});

test("a command's outcome is in the footer of its output", async () => {
  const { entries } = await read('command-outcomes.jsonl');
  expect(entries('shell').map(({ text, call }) => [text, call.outcome, call.exitCode])).toEqual([
    ['make', 'failed', 2],
    ['cat report', 'ok', 0],
    ['./crash', 'failed', undefined],
    ['./hang', 'failed', undefined],
    ['./serve', 'ok', undefined],
    ['./publish', 'declined', undefined],
  ]);
  expect(entries('shell')[0].call.error).toBe('make: no such target');
  expect(entries('interrupted')).toEqual([]);
});

test('edits, the topic, MCP tools and tracked tasks', async () => {
  const { row, session, texts } = await read('edits-and-tasks.jsonl');
  expect(row).toMatchObject({ title: 'Raising VAT', todos: [{ text: 'Tell sales', status: 'pending' }] });
  expect(session.changedFiles).toMatchObject({
    '/home/dev/shop/prices.toml': { change: 'update', added: 1, removed: 1 },
    '/home/dev/shop/notes.md': { change: 'add', added: 2, removed: 0 },
  });
  expect(texts('mcp')).toEqual(['till.set_rate']);
});

test('the messages that a compression writes again are not new', async () => {
  const { session, texts } = await read('compression-repeats-messages.jsonl');
  expect(texts('prompt')).toEqual(['Count the codes', 'Sort them']);
  expect(texts('reply')).toEqual(['There are 700.', 'Sorted.']);
  expect(session.compactions).toBe(1);
});

test('only what was typed is a prompt, and a mistyped command fails no turn', async () => {
  const { session, texts } = await read('injected-text.jsonl');
  expect(texts('prompt')).toEqual(['Explain @cart.js', '/review', '@generalist Look around', 'Skip the tests']);
  expect(texts('reply')).toEqual(['It adds up.']);
  expect(session.turn.phase).toBe('interrupted');
});

describe('the older file that is rewritten whole', () => {
  test('gives a row', async () => {
    const { row } = await read('older-whole-file.json');
    expect(row).toMatchObject({
      title: 'Reviewing the cart',
      last_user: 'Review @cart.js',
      last_agent: 'It is fine.',
      tokens: { input: 2000 },
      hotspots: [{ path: '/home/dev/shop/tax.js', reads: 1, partial: 1 }],
    });
  });

  test('gives way to the log that a resume turns it into', async () => {
    const source = sourceWith({});
    source.write(`${source.machine.home}/${CHAT}.json`, fixture('older-whole-file.json'), 1000);
    source.write(`${source.machine.home}/${CHAT}.jsonl`, fixture('edits-and-tasks.jsonl'), 2000);
    expect(await rowsOn(source)).toMatchObject([{ last_user: 'Raise the rate' }]);
  });
});

test.for([
  [
    { start_line: 3, end_line: 5 },
    { from: 3, to: 5 },
  ],
  [{ start_line: 3 }, { from: 3 }],
  [{ end_line: 5 }, { from: 1, to: 5 }],
  [
    { offset: 10, limit: 5 },
    { from: 11, to: 15 },
  ],
  [{}, undefined],
])('a read of %j covers %j', async ([args, lines]) => {
  const state = await gemini.open({ id: 'a', path: '/a.jsonl' }, sourceWith({}));
  const events = gemini.read({ id: 'm', type: 'gemini', content: '', toolCalls: [{ name: 'read_file', args }] }, state);
  expect(events.map(({ action }) => action)).toEqual([{ type: 'read', path: '', lines }]);
});

test.for([
  ['tmp/shop/chats/session-2026-06-01T09-00-5e55a0aa.jsonl', { id: '5e55a0aa' }],
  ['tmp/shop/chats/session-2026-06-01T09-00-1-5e55a0aa.jsonl', { id: '5e55a0aa' }],
  ['tmp/shop/chats/5e55a0aa-0000/c41d.jsonl', { id: 'c41d', parent: '5e55a0aa' }],
  ['tmp/shop/chats/session-2026-06-01T09-00-5e55a0aa.jsonl.tmp-12', undefined],
  ['tmp/shop/logs.json', undefined],
])('%s is %j', async ([path, name]) => {
  expect(await nameOf(gemini, path)).toEqual(name);
});

test('GEMINI_CLI_HOME stands for the home of the user, not of the agent', () => {
  expect(gemini.home({ home: '/home/dev', env: { GEMINI_CLI_HOME: '/srv' } })).toBe('/srv/.gemini');
});
