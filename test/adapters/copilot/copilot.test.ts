import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { applySql } from '../../../src/adapters/copilot/records/todos.ts';
import { toRows } from '../../../src/session/row.ts';
import { sourceWith, statesOn } from '../../support/fleet.ts';
import { replay } from '../../support/replay.ts';

async function read(name) {
  const text = readFileSync(new URL(`../../../fixtures/copilot/${name}.jsonl`, import.meta.url), 'utf8');
  const states = await statesOn(sourceWith({ '.copilot/session-state/s1/events.jsonl': text }));
  return { session: states[0].session, row: toRows(states)[0] };
}

test('the totals at each exit add only what was not yet counted', async () => {
  expect((await read('totals-at-each-exit')).row.tokens).toMatchObject({ input: 2500, output: 15 });
  expect(await replay('copilot/plain-turn/quit-again')).toMatchObject([{ tokens: { input: 6600, output: 80 } }]);
});

test("autopilot's own prompts are not the user's, and its summary ends the turn", async () => {
  const { row, session } = await read('autopilot');
  expect(row).toMatchObject({ last_user: 'Go', last_agent: 'All done.' });
  expect(session.turn.phase).toBe('completed');
});

test("a command is settled by its shell's last note, a poll or a notification", async () => {
  const { session } = await read('shell-outcomes');
  expect(session.timeline.flatMap(({ kind, call }) => (call ? [[kind, call.outcome, call.exitCode]] : []))).toEqual([
    ['shell', 'ok', 0],
    ['shell', 'failed', 2],
    ['shell', 'ok', 0],
    ['read', 'ok', undefined],
  ]);
});

test('a fork names its parent and counts only its own tokens', async () => {
  const rows = await replay('copilot/fork/forked');
  const [fork, parent] = rows.toSorted((a, b) => a.tokens.output - b.tokens.output);
  expect(fork).toMatchObject({
    forked_from: parent.session_id,
    tokens: { output: 40 },
    title: 'Review the cart (fork)',
  });
});

test.for([
  ['child-pending', 'waiting'],
  ['child-running', 'active'],
  ['child-finished', 'done'],
])('at %s the subagent is %s', async ([name, state]) => {
  expect(await replay(`copilot/subagent/${name}`)).toMatchObject([{ subagents: [{ title: 'Crawl the docs', state }] }]);
});

test('a copied home, with no lock and no list of open sessions, falls back on the transcript', async () => {
  const rows = await replay('copilot/approval-given/pending', (moment) => {
    moment.processes = [];
    moment.files = moment.files.filter(({ path }) => path.endsWith('events.jsonl'));
  });
  expect(rows).toMatchObject([{ state: 'waiting', pid: null }]);
});

test('a lock that a kill left behind is not taken over with its pid', async () => {
  const rows = await replay('copilot/approval-given/pending', (moment) => {
    moment.now += 60_000;
    for (const process of moment.processes)
      Object.assign(process, { startedAt: moment.now - 1000, startTicks: undefined });
    delete moment.panes;
  });
  expect(rows.find(({ last_user }) => last_user === 'Migrate the database')).toMatchObject({ state: 'done' });
});

test.for([
  [
    "insert into todos(title, id, description) values ('C; (c)', 'c', 'it''s, -- fine')",
    'A:pending B:pending C; (c):pending',
  ],
  [
    "UPDATE todos SET status='done'; INSERT INTO todos (id, title, status) VALUES ('a', 'Z', 'pending') ON CONFLICT DO NOTHING",
    'A:completed B:completed',
  ],
  [
    "INSERT INTO todos (id, title, status) VALUES ('a', 'Z', 'done') ON CONFLICT(id) DO UPDATE SET status = excluded.status",
    'A:completed B:pending',
  ],
  ["INSERT OR IGNORE INTO todos (id, title) VALUES ('a', 'Z')", 'A:pending B:pending'],
  ["INSERT OR REPLACE INTO todos (id, title, status) VALUES ('a', 'Z', 'done')", 'Z:completed B:pending'],
  ["-- it's done\nUPDATE todos\nSET status='done', updated_at=datetime('now') WHERE id='b';", 'A:pending B:completed'],
  ["UPDATE todos SET status = 'in_progress' WHERE id = 'a' OR id = 'b'", 'A:in_progress B:in_progress'],
  ["UPDATE todos SET status = 'done' WHERE status != 'done' AND id NOT IN ('a')", 'A:pending B:completed'],
  ['DELETE FROM todos', ''],
  ["DELETE FROM todos WHERE id LIKE 'x%'", undefined],
  ["INSERT INTO todo_deps (todo_id, depends_on) VALUES ('a', 'b')", undefined],
])('the todo list follows %s', ([query, expected]) => {
  const [plan] = applySql(query, [
    { id: 'a', title: 'A' },
    { id: 'b', title: 'B' },
  ]);
  expect(plan?.todos.map(({ text, status }) => `${text}:${status}`).join(' ')).toBe(expected);
});
