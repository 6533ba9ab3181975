import { expect, test } from 'vitest';
import { toRow } from '../../src/session/row.ts';
import { progress } from '../../src/view/activity.ts';
import { jsonLines, sourceWith, statesOn } from '../support/fleet.ts';
import { plainAgent } from '../support/plain-agent.ts';

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat();
const finished = (at, action, output = '') => [
  { kind: 'call', id: `c${at}`, action },
  { kind: 'result', id: `c${at}`, outcome: 'ok', output },
];
async function stateOf(events, more) {
  const [state] = await statesOn(sourceWith({ '.plain/sessions/a.jsonl': jsonLines(events) }), {
    adapters: [plainAgent(more)],
  });
  return state;
}

const todos = many(300, (at) => ({ text: `t${at}`, status: at < 210 ? 'completed' : 'pending' }));
test.each([
  ['a transcript', [{ kind: 'plan', todos }], {}],
  ['side files', [], { sideFacts: () => ({ facts: { todos } }) }],
])('300 todos from %s are cut, and counted in full', async (_name, events, more) => {
  const state = await stateOf(events, more);
  expect(progress(state.session.todos)).toBe('210/300');
  expect(toRow(state).todos.slice(199)).toEqual([
    todos[199],
    { text: '… and 100 more, 10 completed', status: 'pending' },
  ]);
});

test.each([
  [
    '1000 files changed',
    many(1001, (at) => finished(at, { type: 'edit', changes: [{ change: 'add', path: `/${at}`, diff: '' }] })),
  ],
  ['2000 files read', many(2001, (at) => finished(at, { type: 'read', path: `/${at}` }))],
  ['100 commits', many(101, (at) => finished(at, { type: 'shell', command: 'git commit' }, '[main 1a2b3c4] Fix'))],
  ['256 calls with no result', many(257, (at) => finished(at, { type: 'read', path: '/a' })[0])],
])('past %s, the row says so', async (limit, events) => {
  expect(toRow(await stateOf(events)).warning).toBe(`only ${limit} are kept; export has them all`);
});

test('the tokens of 150 models all count', async () => {
  const state = await stateOf(many(150, (at) => ({ kind: 'usage', model: `m${at}`, tokens: { input: 1 } })));
  expect([toRow(state).tokens.input, Object.keys(state.session.usage.byModel).length]).toEqual([150, 101]);
});
