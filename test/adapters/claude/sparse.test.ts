// Transcripts with few fields, as an older version or another tool writes them.
import { expect, test } from 'vitest';
import { claude } from '../../../src/adapters/claude/index.ts';
import { jsonLines, rowsOn, sourceWith } from '../../support/fleet.ts';

const PROMPT = { type: 'user', message: { content: 'Go' } };

async function rowOf(records, files = {}) {
  const source = sourceWith({ '.claude/projects/-shop/cart.jsonl': jsonLines([PROMPT, ...records]), ...files });
  return (await rowsOn(source))[0];
}

const called = (name, input, result = {}, toolUseResult?) => [
  { type: 'assistant', message: { content: [{ type: 'tool_use', id: 't', name, input }] } },
  { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't', ...result }] }, toolUseResult },
];

test('a reply may be one string, and name its model with no usage', async () => {
  const row = await rowOf([{ type: 'assistant', message: { model: 'claude-sonnet-5', content: 'Gone' } }]);
  expect(row).toMatchObject({ last_user: 'Go', last_agent: 'Gone', model: 'claude-sonnet-5', tokens: null });
  expect(claude.recognises(PROMPT)).toBe(true);
});

test('counts that are no numbers are blank, not zero', async () => {
  const message = { content: 'Gone', usage: { input_tokens: 'many', output_tokens: null } };
  expect((await rowOf([{ type: 'assistant', message }])).tokens).toBeNull();
});

test('tasks are followed from their calls where the results say little, unless they were refused', async () => {
  const { todos } = await rowOf([
    ...called('TaskCreate', { subject: 'Design' }, { content: 'Task #4 created successfully: Design' }),
    ...called('TaskCreate', { subject: 'Build' }),
    ...called('TaskCreate', { subject: 'Refused' }, { is_error: true }),
    ...called('TaskUpdate', { taskId: '4', status: 'completed' }),
    ...called('TaskUpdate', { taskId: 5, status: 'in_progress', subject: 'Build it' }),
    ...called('TaskUpdate', { taskId: '5', status: 'completed' }, {}, { success: false }),
  ]);
  expect(todos).toMatchObject([
    { text: 'Design', status: 'completed' },
    { text: 'Build it', status: 'in_progress' },
  ]);
});

test("the tasks' files count though the transcript made none of them", async () => {
  const task = JSON.stringify({ id: '1', subject: 'Design', status: 'pending' });
  expect((await rowOf([], { '.claude/tasks/cart/1.json': task })).todos).toMatchObject([{ text: 'Design' }]);
});
