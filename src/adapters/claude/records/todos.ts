import type { SessionEvent } from '../../../session/events.ts';
import { asObject, asText, type Json } from '../../../store/json.ts';
import { todosFrom, todoStatus } from '../../shared/actions.ts';
import { idOf, textOf } from '../../shared/content.ts';
import { drop, keepLatest } from '../../shared/latest.ts';
import type { ClaudeState, TaskCall } from './state.ts';

const MAX_TASKS = 200;
const NEW_ID = /^Task #(\w+) created/;

/** `TodoWrite` gives the whole list. A task's call waits for its result, which shows that it was accepted. */
export function readTodoCall(id: string, name: string, input: Json, state: ClaudeState): SessionEvent[] {
  if (name === 'TodoWrite' && Array.isArray(input.todos))
    return [{ kind: 'plan', todos: todosFrom(input.todos, 'content') }];
  if (name !== 'TaskCreate' && name !== 'TaskUpdate') return [];
  const taskId = name === 'TaskUpdate' ? idOf(input.taskId) : undefined;
  keepLatest(state.taskCalls, { id, taskId, subject: asText(input.subject), status: asText(input.status) }, MAX_TASKS);
  return [];
}

/** `details` is the record's `toolUseResult`, which not every writer keeps. */
export function readTaskResult(block: Json, details: Json, state: ClaudeState): SessionEvent[] {
  const call = state.taskCalls.find(({ id }) => id === block.tool_use_id);
  if (!call) return [];
  drop(state.taskCalls, call);
  if (block.is_error === true || details.success === false) return [];
  if (call.taskId !== undefined) return updateTask(call, state);

  const made = asObject(details.task);
  const id = idOf(made.id) ?? NEW_ID.exec(textOf(block.content))?.[1] ?? `${Number(state.tasks.at(-1)?.id ?? 0) + 1}`;
  const text = asText(made.subject) ?? call.subject;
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
