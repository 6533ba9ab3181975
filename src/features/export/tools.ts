import type { FileEdit } from '../../session/events.ts';
import { resolvePath } from '../../shell/paths.ts';
import { isObject, type Json } from '../../store/json.ts';
import type { ExportedCall } from './steps.ts';

/** A call under the name and with the input that stream-json's readers know. */
export interface ToolUse {
  id: string;
  name: string;
  input: Json;
}

export const COMMON_TOOLS =
  'Bash Read Write Edit Delete Grep WebSearch WebFetch Task AskUserQuestion ExitPlanMode'.split(' ');

/** A patch is one use for each of its files. */
export function toolUses({ id, action }: ExportedCall, cwd: string | undefined): ToolUse[] {
  const use = (name: string, input: unknown): ToolUse[] => [{ id, name, input: isObject(input) ? input : { input } }];
  switch (action.type) {
    case 'shell': {
      const folder = action.cwd && resolvePath(action.cwd, cwd);
      return use('Bash', { command: action.command, ...(folder && folder !== cwd && { cwd: folder }) });
    }
    case 'read': {
      const { from, to } = action.lines ?? {};
      return use('Read', {
        file_path: resolvePath(action.path, cwd),
        offset: from,
        limit: from && to && to - from + 1,
      });
    }
    case 'edit':
      if (action.changes.length === 0) return use('Edit', {});
      return action.changes.map((edit, index) => ({
        id: index === 0 ? id : `${id}_${index + 1}`,
        ...fileUse(edit, cwd),
      }));
    case 'search':
      return use('Grep', { pattern: action.query, path: action.path });
    case 'web':
      return action.mode === 'search'
        ? use('WebSearch', { query: action.target })
        : use('WebFetch', { url: action.target });
    case 'mcp':
      return use(`mcp__${action.server}__${action.tool}`, action.input);
    case 'delegate':
      return use('Task', { description: action.task.split('\n', 1)[0], prompt: action.task });
    case 'question': {
      const asked = action.questions.map(({ text, options }) => ({
        question: text,
        options: options.map((label) => ({ label })),
      }));
      return use('AskUserQuestion', { questions: asked });
    }
    case 'proposal':
      return use('ExitPlanMode', { plan: action.text });
    case 'other':
      return use(action.name, action.input);
  }
}

function fileUse({ change, path, movedTo, diff }: FileEdit, cwd: string | undefined): Omit<ToolUse, 'id'> {
  const file_path = resolvePath(path, cwd);
  if (change === 'delete') return { name: 'Delete', input: { file_path } };
  if (change === 'add') return { name: 'Write', input: { file_path, content: side(diff, '+') } };
  const moved = movedTo && { moved_to: resolvePath(movedTo, cwd) };
  return {
    name: 'Edit',
    input: { file_path, old_string: side(diff, '-'), new_string: side(diff, '+'), diff, ...moved },
  };
}

/** The text before or after a diff, as far as the diff shows it. */
function side(diff: string, sign: '+' | '-'): string {
  const lines = diff.split('\n').filter((line) => line.startsWith(sign) || line.startsWith(' '));
  return lines.map((line) => line.slice(1)).join('\n');
}
