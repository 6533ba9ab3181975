import type { Action, Question } from '../../../session/events.ts';
import { asList, asNumber, asObject, asObjects, asText, asTexts, type Json } from '../../../store/json.ts';
import { lineRange, replaceAction, writeAction } from '../../shared/actions.ts';
import { parsePatch } from '../../shared/patch.ts';

/** From a `tool.execution_start`. */
export function actionOf(call: Json): Action {
  const input = asObject(call.arguments);
  const text = (field: string): string => asText(input[field]) ?? '';
  const [name = '', server] = [asText(call.toolName), asText(call.mcpServerName)];
  if (server) return { type: 'mcp', server, tool: asText(call.mcpToolName) ?? name, input };
  switch (name) {
    case 'bash':
      return { type: 'shell', command: text('command') };
    case 'view': {
      // The last line may be -1, for the file's end.
      const [first = 1, last = 0] = asList(input.view_range).map(asNumber);
      return { type: 'read', path: text('path'), lines: lineRange(first, last - first + 1) };
    }
    case 'create':
      return writeAction(text('path'), text('file_text'));
    case 'edit':
      return replaceAction(text('path'), text('old_str'), text('new_str'));
    case 'apply_patch':
      return { type: 'edit', changes: parsePatch(asText(call.arguments) ?? (text('input') || text('patch'))) };
    case 'grep':
    case 'rg':
    case 'glob':
      return {
        type: 'search',
        query: text('pattern'),
        path: asText(input.paths ?? input.path) ?? asTexts(input.paths)[0],
      };
    case 'web_search':
      return { type: 'web', mode: 'search', target: text('query') };
    case 'web_fetch':
      return { type: 'web', mode: 'fetch', target: text('url') };
    case 'task':
      return { type: 'delegate', task: text('description') || text('prompt') };
    case 'ask_user':
      return { type: 'question', questions: [questionOf(input)] };
    case 'exit_plan_mode':
      return { type: 'proposal', text: text('summary') };
    default:
      return { type: 'other', name, input };
  }
}

/** Newer versions ask with a form; older ones with `question` and `choices`. */
function questionOf(input: Json): Question {
  const fields = Object.values(asObject(asObject(input.requestedSchema).properties)).map(asObject);
  const offered = fields.flatMap((field) => [
    ...asTexts(field.enum),
    ...asTexts(asObjects(field.oneOf).map(({ title }) => title)),
  ]);
  return { text: asText(input.message ?? input.question) ?? '', options: [...asTexts(input.choices), ...offered] };
}

/** From a `permission.requested`. */
export function requestedAction(request: Json): Action {
  const text = (field: string): string => asText(request[field]) ?? '';
  switch (request.kind) {
    case 'shell':
      return { type: 'shell', command: text('fullCommandText') };
    case 'read':
      return { type: 'read', path: text('path') };
    case 'write': {
      const diff = text('diff').slice(Math.max(0, text('diff').search(/^@@/m)));
      return { type: 'edit', changes: [{ change: 'update', path: text('fileName'), diff }] };
    }
    case 'url':
      return { type: 'web', mode: 'fetch', target: text('url') };
    case 'mcp':
      return { type: 'mcp', server: text('serverName'), tool: text('toolName'), input: request.args };
    default:
      return { type: 'other', name: text('toolName') || text('kind'), input: request.args ?? request.toolArgs };
  }
}
