import type { Action, Asks } from '../../../session/events.ts';
import { asNumber, asObjects, asText, type Json } from '../../../store/json.ts';
import { diffOf, lineRange, namedTool, questionsFrom, replaceAction, writeAction } from '../../shared/actions.ts';

const MCP_TOOL = /^mcp__(.+?)__(.+)$/;
/** Those whose action is a question or a proposal. */
export const ASKING_TOOLS: ReadonlySet<unknown> = new Set(['AskUserQuestion', 'ExitPlanMode']);

export function actionOf(name: string, input: Json, cwd: string | undefined): Action {
  const text = (field: string): string => asText(input[field]) ?? '';
  switch (name) {
    case 'Bash':
      return { type: 'shell', command: text('command'), cwd };
    case 'Read':
      return { type: 'read', path: text('file_path'), lines: lineRange(asNumber(input.offset), asNumber(input.limit)) };
    case 'Write':
      return writeAction(text('file_path'), text('content'));
    case 'Edit':
      return replaceAction(text('file_path'), text('old_string'), text('new_string'));
    case 'MultiEdit':
      return {
        type: 'edit',
        changes: [{ change: 'update', path: text('file_path'), diff: multipleDiffs(input.edits) }],
      };
    case 'NotebookEdit':
      return replaceAction(text('notebook_path'), '', text('new_source'));
    case 'Grep':
    case 'Glob':
      return { type: 'search', query: text('pattern'), path: asText(input.path) };
    case 'WebSearch':
      return { type: 'web', mode: 'search', target: text('query') };
    case 'WebFetch':
      return { type: 'web', mode: 'fetch', target: text('url') };
    case 'Agent':
    case 'Task':
      return { type: 'delegate', task: text('description') || text('prompt') };
    case 'AskUserQuestion':
      return { type: 'question', questions: questionsFrom(input.questions) };
    case 'ExitPlanMode':
      return { type: 'proposal', text: text('plan') };
    default:
      return namedTool(name, input, MCP_TOOL);
  }
}

function multipleDiffs(edits: unknown): string {
  return asObjects(edits)
    .map((edit) => diffOf(asText(edit.old_string) ?? '', asText(edit.new_string) ?? ''))
    .join('\n@@\n');
}

/** The user's own rules can allow any call, so none is sure to ask. A read asks only outside the project. */
export function asksOf(action: Action, mode: string | undefined): Asks | undefined {
  if (mode === 'bypassPermissions' || mode === 'dontAsk') return undefined;
  switch (action.type) {
    case 'edit':
      return mode === 'acceptEdits' || mode === 'auto' ? 'possibly' : 'likely';
    case 'shell':
    case 'web':
    case 'mcp':
    case 'read':
    case 'search':
      return 'possibly';
    default:
      return undefined;
  }
}
