import type { Action, SessionEvent, Todo } from '../../../session/events.ts';
import { asList, asNumber, asObject, asText, type Json } from '../../../store/json.ts';
import { lineRange, namedTool, replaceAction, writeAction } from '../../shared/actions.ts';
import { textOf } from '../../shared/content.ts';

export interface ToolState {
  /** The plan that a call sets, until its result shows that it was allowed. */
  nextPlan?: { id: string; todos: Todo[] };
}

const EXTENSION_TOOL = /^(.+?)__(.+)$/;
const REFUSAL = /^The user has declined to run this tool/;
const CHECKLIST_ITEM = /^\s*(?:[-*+]|\d+\.) \[(.)\] +(.+)$/gm;

export function readRequest(request: Json, state: ToolState): SessionEvent[] {
  const [id, call] = [asText(request.id) ?? '', asObject(asObject(request.toolCall).value)];
  const [name, input] = [asText(call.name) ?? '', asObject(call.arguments)];
  const isPlanUpdate = /^(todo__)?todo_write$/.test(name) || undefined;
  if (isPlanUpdate) state.nextPlan = { id, todos: checklistIn(asText(input.content) ?? '') };
  return [{ kind: 'call', id, action: actionOf(name, input), isPlanUpdate }];
}

export function readResponse(response: Json, state: ToolState): SessionEvent[] {
  const [id, { status, value, error }] = [asText(response.id) ?? '', asObject(response.toolResult)];
  // Older versions store the content alone.
  const { content = value, isError, structuredContent } = asObject(value);
  const output = asText(error) ?? textOf(content);
  const exitCode = asNumber(asObject(structuredContent).exit_code);
  const outcome = REFUSAL.test(output)
    ? 'declined'
    : status === 'error' || isError === true || exitCode
      ? 'failed'
      : 'ok';
  const todos = state.nextPlan?.id === id && outcome === 'ok' ? state.nextPlan.todos : undefined;
  if (state.nextPlan?.id === id) state.nextPlan = undefined;
  return [{ kind: 'result', id, outcome, exitCode, output }, ...(todos ? [{ kind: 'plan', todos } as const] : [])];
}

function checklistIn(markdown: string): Todo[] {
  return [...markdown.matchAll(CHECKLIST_ITEM)].map(([, mark = ' ', text = '']) => ({
    text: text.trim(),
    status: mark === ' ' ? 'pending' : mark.toLowerCase() === 'x' ? 'completed' : 'in_progress',
  }));
}

/** Older versions name the built-in tools for their extension, and have one `text_editor` with commands. */
export function actionOf(fullName: string, input: Json): Action {
  const text = (field: string): string => asText(input[field]) ?? '';
  const name = fullName.replace(/^(developer|summon)__/, '');
  switch (name === 'text_editor' ? text('command') : name) {
    case 'shell':
      return { type: 'shell', command: text('command') };
    case 'view': {
      const [first = 1, last = 0] = asList(input.view_range).map(asNumber);
      return { type: 'read', path: text('path'), lines: lineRange(first, last - first + 1) };
    }
    case 'read':
      return { type: 'read', path: text('path'), lines: lineRange(asNumber(input.line), asNumber(input.limit)) };
    case 'edit':
    case 'str_replace':
      return replaceAction(text('path'), text('before') || text('old_str'), text('after') || text('new_str'));
    case 'write':
      return writeAction(text('path'), text('content') || text('file_text'));
    case 'delegate':
    case 'subagent':
      return { type: 'delegate', task: text('instructions') || text('source') };
    default:
      return namedTool(name, input, EXTENSION_TOOL);
  }
}
