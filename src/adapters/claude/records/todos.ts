import { MAX_EARLY_RESULTS } from '../../../session/calls.ts';
import type { SessionEvent } from '../../../session/events.ts';
import { asObject, asText, type Json } from '../../../store/json.ts';
import { todosFrom, todoStatus } from '../../shared/actions.ts';
import { idOf, textsOf } from '../../shared/content.ts';
import { drop, keepLatest } from '../../shared/latest.ts';
import type { ClaudeState, TaskCall, TaskResult } from './state.ts';

/** More than a session keeps, so that a longer list is seen to be cut. */
const MAX_TASKS = 1000;
const NEW_ID = /^Task #(\w+) created/;
const TASK_RESULT = /^(Task #\w+ created|Updated task #)/;

/** `TodoWrite` gives the whole list. A task's call waits for its result, which shows that it was accepted. */
export function readTodoCall(id: string, name: string, input: Json, state: ClaudeState): SessionEvent[] {
  if (name === 'TodoWrite' && Array.isArray(input.todos))
    return [{ kind: 'plan', todos: todosFrom(input.todos, 'content') }];
  if (name !== 'TaskCreate' && name !== 'TaskUpdate') return [];
  const taskId = name === 'TaskUpdate' ? idOf(input.taskId) : undefined;
  const call = { id, taskId, subject: asText(input.subject), status: asText(input.status) };
  const early = state.taskResults.find(({ callId }) => callId === id);
  if (!early) keepLatest(state.taskCalls, call, MAX_TASKS);
  return early ? applyTaskCall(call, early, state) : [];
}

/** `details` is the record's `toolUseResult`, which not every writer keeps. */
export function readTaskResult(block: Json, details: Json, state: ClaudeState): SessionEvent[] {
  const call = state.taskCalls.find(({ id }) => id === block.tool_use_id);
  const [made, text] = [asObject(details.task), textsOf(block.content)[0] ?? ''];
  if (!call && !details.task && !details.taskId && !TASK_RESULT.test(text)) return [];
  const result = {
    callId: asText(block.tool_use_id),
    failed: block.is_error === true || details.success === false,
    taskId: idOf(made.id) ?? NEW_ID.exec(text)?.[1],
    subject: asText(made.subject),
  };
  if (call) drop(state.taskCalls, call);
  else keepLatest(state.taskResults, result, MAX_EARLY_RESULTS);
  return call ? applyTaskCall(call, result, state) : [];
}

function applyTaskCall(call: TaskCall, result: TaskResult, state: ClaudeState): SessionEvent[] {
  drop(state.taskResults, result);
  if (result.failed) return [];
  if (call.taskId !== undefined) return updateTask(call, state);

  const id = result.taskId ?? `${Number(state.tasks.at(-1)?.id ?? 0) + 1}`;
  const text = result.subject ?? call.subject;
  if (text === undefined) return [];
  // Claude Code clears a list once all of it is done.
  const kept = state.tasks.every((task) => task.status === 'completed') ? [] : state.tasks;
  state.tasks = kept.filter((task) => task.id !== id);
  keepLatest(state.tasks, { id, text, status: 'pending' }, MAX_TASKS);
  return plan(state);
}

function updateTask({ taskId, subject, status }: TaskCall, state: ClaudeState): SessionEvent[] {
  const task = state.tasks.find(({ id }) => id === taskId);
  if (!task || (subject ?? status) === undefined) return [];
  task.text = subject ?? task.text;
  if (status === 'deleted') drop(state.tasks, task);
  else task.status = todoStatus(status ?? task.status);
  return plan(state);
}

function plan(state: ClaudeState): SessionEvent[] {
  return [{ kind: 'plan', todos: state.tasks.map(({ text, status }) => ({ text, status })) }];
}
