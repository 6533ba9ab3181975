import type { Action, SessionEvent } from '../../../session/events.ts';
import { asList, asNumber, asObject, asObjects, asText, type Json } from '../../../store/json.ts';
import { lineRange, namedTool, questionsFrom, replaceAction, todosFrom, writeAction } from '../../shared/actions.ts';

const MCP_TOOL = /^(.+?)__(.+)$/;
const REFUSAL = /^(User (rejected|cancelled) the execution|The user elected to avoid running)/;

export function readCall(update: Json): SessionEvent[] {
  // The title is the tool's name too, except where the person ran the command.
  const name = asText(asObject(asObject(update._meta)['x.ai/tool']).name) ?? asText(update.title) ?? '';
  const input = asObject(update.rawInput);
  const action = actionOf(name, input);
  const asks = /^(shell|edit|mcp|web)$/.test(action.type) ? 'possibly' : undefined;
  const reason = action.type === 'shell' ? asText(input.description) : undefined;
  const isPlanUpdate = name === 'todo_write' || undefined;
  return [
    { kind: 'call', id: asText(update.toolCallId) ?? '', action, reason, asks, isPlanUpdate },
    ...readResult(update),
  ];
}

export function readResult(update: Json): SessionEvent[] {
  if (update.status !== 'completed' && update.status !== 'failed') return [];
  const raw = asObject(update.rawOutput);
  const output = outputOf(update, raw);
  const exitCode = raw.type === 'Bash' ? asNumber(raw.exit_code) : undefined;
  const hasFailed = update.status === 'failed' || Boolean(exitCode) || raw.timed_out === true;
  const outcome = update.status === 'failed' && REFUSAL.test(output) ? 'declined' : hasFailed ? 'failed' : 'ok';
  const result: SessionEvent = {
    kind: 'result',
    id: asText(update.toolCallId) ?? '',
    outcome,
    exitCode: exitCode === -1 ? undefined : exitCode,
    output,
  };
  // The `plan` record that repeats this list is held back until the next record.
  const { todos } = asObject(raw.TodosUpdated);
  return todos ? [result, { kind: 'plan', todos: todosFrom(todos, 'content') }] : [result];
}

function actionOf(name: string, input: Json): Action {
  const text = (field: string): string => asText(input[field]) ?? '';
  switch (name) {
    case 'run_terminal_command':
      return { type: 'shell', command: text('command') };
    case 'read_file':
      return {
        type: 'read',
        path: text('target_file'),
        lines: lineRange(asNumber(input.offset), asNumber(input.limit)),
      };
    case 'search_replace':
      return text('old_string')
        ? replaceAction(text('file_path'), text('old_string'), text('new_string'))
        : writeAction(text('file_path'), text('new_string'));
    case 'write':
      return writeAction(text('file_path'), text('content'));
    case 'grep':
      return { type: 'search', query: text('pattern'), path: asText(input.path) };
    case 'web_search':
      return { type: 'web', mode: 'search', target: text('query') };
    case 'web_fetch':
      return { type: 'web', mode: 'fetch', target: text('url') };
    case 'spawn_subagent':
      return { type: 'delegate', task: text('description') || text('prompt') };
    case 'ask_user_question':
      return { type: 'question', questions: questionsFrom(input.questions) };
    case 'exit_plan_mode':
      return { type: 'proposal', text: '' };
    case 'use_tool':
      return namedTool(text('tool_name'), input.tool_input, MCP_TOOL);
    default:
      return namedTool(name, input, MCP_TOOL);
  }
}

function outputOf(update: Json, raw: Json): string {
  // A search shows only its count, and keeps what the model saw as a list of bytes.
  if (raw.type === 'GrepSearch')
    return Buffer.from(asList(raw.stdout).filter((byte) => typeof byte === 'number')).toString();
  const shown = asObjects(update.content).flatMap(({ content }) => asText(asObject(content).text) ?? []);
  return shown.length > 0 ? shown.join('\n') : (asText(raw.output_for_prompt) ?? '');
}
