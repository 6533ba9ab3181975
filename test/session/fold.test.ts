import { expect, test } from 'vitest';
import { applyEvent, emptySession } from '../../src/session/fold.ts';
import { contextPercent, totalTokens } from '../../src/session/usage.ts';

function fold(...events) {
  const session = emptySession();
  for (const event of [{ kind: 'meta', cwd: '/shop' }, ...events.flat()]) applyEvent(session, event);
  return session;
}

const finished = (action, result = {}, id = 'a') => [
  { kind: 'call', id, action },
  { kind: 'result', id, outcome: 'ok', output: '', ...result },
];
const shell = (command) => ({ type: 'shell', command });
const edit = (change, diff) => ({ type: 'edit', changes: [{ change, path: 'a.ts', diff }] });

test('a failed call keeps its exit code and the line that complains', () => {
  const session = fold(
    finished(shell('make'), { outcome: 'failed', exitCode: 2, output: 'cc a.c\na.c:3: error: no x\n' }),
  );
  expect(session.timeline[0].call).toMatchObject({ outcome: 'failed', exitCode: 2, error: 'a.c:3: error: no x' });
  expect(session.openCalls).toEqual([]);
});

test('only edits that were applied change a file', () => {
  const session = fold(
    finished(edit('add', '+a\n+b')),
    finished(edit('update', '-b\n+c')),
    finished(edit('delete', ''), { outcome: 'declined' }),
  );
  expect(session.changedFiles).toEqual({ '/shop/a.ts': { change: 'add', added: 3, removed: 1 } });
});

test('a commit is what git commit printed, not what another command did', () => {
  const output = '[main (root-commit) 1a2b3c4] Add the cart\n 1 file changed';
  const session = fold(
    finished(shell('git commit -m x && git push'), { output, outcome: 'failed' }),
    finished(shell('cat log'), { output }),
  );
  expect(session.commits).toEqual([{ hash: '1a2b3c4', subject: 'Add the cart' }]);
});

test("a poll's output counts towards the call that it polls", () => {
  const [call, result] = finished(shell('cat a.ts'), { output: 'é' });
  expect(fold(call, { kind: 'output', id: 'a', output: '123' }, result).reads.files[0].bytes).toBe(5);
});

test('inherited events give the prompt, reply and plan, and count towards nothing', () => {
  const todos = [{ text: 'Look', status: 'pending' }];
  const past = [
    { kind: 'prompt', text: 'Hi' },
    { kind: 'plan', todos },
    ...finished(shell('cat a')),
    { kind: 'usage', tokens: { input: 5 } },
  ];
  const session = fold(past.map((event) => ({ ...event, inherited: true })));
  expect(session).toMatchObject({ lastPrompt: 'Hi', todos, entryCount: 0, reads: { files: [] } });
  expect([session.turn, totalTokens(session.usage)]).toEqual([undefined, undefined]);
});

test("later usage outdates the agent's own cost", () => {
  const usage = { kind: 'usage', tokens: { input: 50, output: 1 }, request: { contextTokens: 50 } };
  expect(fold(usage, { kind: 'cost', usd: 2 }).usage.costUsd).toBe(2);
  const session = fold({ kind: 'meta', contextWindow: 200 }, usage, { kind: 'cost', usd: 2 }, usage);
  expect([session.usage.costUsd, totalTokens(session.usage), contextPercent(session)]).toEqual([
    undefined,
    { input: 100, output: 2 },
    25,
  ]);
});

test('a reply after a failure lets the turn complete', () => {
  const events = [
    { kind: 'turn', phase: 'failed', at: 1 },
    { kind: 'reply', text: 'Back.', at: 2 },
    { kind: 'turn', phase: 'completed', at: 3 },
  ];
  expect(fold(events).turn).toMatchObject({ phase: 'completed', error: undefined });
});

test('keys from a transcript cannot reach a prototype', () => {
  const session = fold(['__proto__', 'constructor'].map((type) => ({ kind: 'unknown', type })));
  expect(Object.entries(session.unknownRecords)).toEqual([['constructor', 1]]);
});

test('the fold stops growing however long the session is', () => {
  const work = (count) =>
    Array.from({ length: count }, (_, at) => [
      { kind: 'prompt', text: 'x'.repeat(20_000) },
      { kind: 'call', id: `open${at % 1000}`, action: shell('sleep 9') },
      { kind: 'unknown', type: `kind${at}` },
      ...finished({ type: 'edit', changes: [{ change: 'add', path: `${at % 9000}.ts`, diff: '+' }] }),
    ]).flat();
  const [long, longer] = [2000, 6000].map((count) => JSON.stringify(fold(work(count))).length);
  expect(longer / long).toBeLessThan(1.05);
});
