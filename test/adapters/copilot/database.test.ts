import { expect, test } from 'vitest';
import { copilot, sessionOf } from '../../support/records.ts';
import { databaseOf } from '../../support/sqlite.ts';

const path = copilot.path.replace('events.jsonl', 'session.db');
const query = "INSERT INTO todos (id, title) VALUES ('a', 'Guessed')";
const todosWith = async (content) => {
  const call = copilot.record('tool.execution_start', { toolCallId: 'q', toolName: 'sql', arguments: { query } });
  return (await sessionOf(copilot, [copilot.start(), call, copilot.result('q', '')], { [path]: content })).row.todos;
};

test("the todos come from the session's own database, and from its statements only where that cannot be read", async () => {
  const database = await databaseOf(
    "CREATE TABLE todos (id, title, status); INSERT INTO todos VALUES ('a', 'Real', 'done');",
  );
  expect(await todosWith(database)).toEqual([{ text: 'Real', status: 'completed' }]);
  expect(await todosWith(database.subarray(0, 50))).toEqual([{ text: 'Guessed', status: 'pending' }]);
});
