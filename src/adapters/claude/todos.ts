import type { SessionEvent } from '../../session/events.ts';
import { asObject, asText, type Json } from '../../transcript/json.ts';
import { todosFrom, todoStatus } from '../shared/actions.ts';
import { keepLatest } from '../shared/latest.ts';
import type { ClaudeState } from './state.ts';

const MOST_TASKS = 200;

/** `TodoWrite` gives the whole list. A task's new subject is in its call alone. */
export function readTodoCall(name: string, input: Json, state: ClaudeState): SessionEvent[] {
  if (name === 'TodoWrite' && Array.isArray(input.todos))
    return [{ kind: 'plan', todos: todosFrom(input.todos, 'content') }];
  const task = name === 'TaskUpdate' ? state.tasks.find(({ id }) => id === input.taskId) : undefined;
  if (!task || typeof input.subject !== 'string') return [];
  task.text = input.subject;
  return plan(state);
}

/** Only a result gives a new task's id, and shows that a change was accepted. */
export function readTaskResult(result: Json, state: ClaudeState): SessionEvent[] {
  const { id, subject, status } = asObject(result.task);
  // `TaskGet` returns a task too, but with its status.
  if (typeof id === 'string' && typeof subject === 'string' && status === undefined) {
    // Claude Code clears a list once all of it is done.
    const kept = state.tasks.every((task) => task.status === 'completed') ? [] : state.tasks;
    state.tasks = kept.filter((task) => task.id !== id);
    keepLatest(state.tasks, { id, text: subject, status: 'pending' }, MOST_TASKS);
    return plan(state);
  }
  const change = asText(asObject(result.statusChange).to);
  const task = change && state.tasks.find((candidate) => candidate.id === result.taskId);
  if (!task) return [];
  if (change === 'deleted') state.tasks.splice(state.tasks.indexOf(task), 1);
  else task.status = todoStatus(change);
  return plan(state);
}

function plan(state: ClaudeState): SessionEvent[] {
  return [{ kind: 'plan', todos: state.tasks.map(({ text, status }) => ({ text, status })) }];
}
