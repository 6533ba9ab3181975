import { diffArrays } from 'diff';
import type { Action, FileEdit, Question, Todo } from '../../session/events.ts';
import type { LineRange } from '../../shell/command.ts';
import { asList, asObject, asObjects, asText } from '../../store/json.ts';

export function todoStatus(status: unknown): Todo['status'] {
  if (status === 'completed' || status === 'done') return 'completed';
  return status === 'in_progress' ? status : 'pending';
}

/** A list of `{status, [textField]}`, less the items that were called off. */
export function todosFrom(list: unknown, textField: string): Todo[] {
  return asObjects(list).flatMap((item) => {
    const text = asText(item[textField]);
    return text && item.status !== 'cancelled' ? [{ text, status: todoStatus(item.status) }] : [];
  });
}

/** A list of `{question, options}`, where an option is its words or `{label}`. */
export function questionsFrom(list: unknown): Question[] {
  return asObjects(list).map((item) => ({
    text: asText(item.question) ?? '',
    options: asList(item.options).flatMap((option) => asText(option) ?? asText(asObject(option).label) ?? []),
  }));
}

/** `limit` lines from line `first`, counted from 1; `undefined` for a whole file. */
export function lineRange(first: number | undefined, limit: number | undefined): LineRange | undefined {
  const from = Math.max(first ?? 1, 1);
  if (limit !== undefined && limit > 0) return { from, to: from + limit - 1 };
  return from > 1 ? { from } : undefined;
}

/** Finding the shortest diff takes time in the square of its length, so a longer one counts as a whole replacement. */
const MAX_DIFF_LINES = 1000;

/** Every line of both texts, behind a space, `-` or `+`. */
export function diffOf(before: string, after: string): string {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const marked = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line);
  const lines = diffArrays(old, fresh, { maxEditLength: MAX_DIFF_LINES })?.flatMap(({ added, removed, value }) =>
    marked(added ? '+' : removed ? '-' : ' ', value),
  );
  return (lines ?? [...marked('-', old), ...marked('+', fresh)]).join('\n');
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function writeAction(path: string, content: string): Action {
  return { type: 'edit', changes: [editOf('add', path, '', content)] };
}

export function replaceAction(path: string, before: string, after: string): Action {
  return { type: 'edit', changes: [editOf('update', path, before, after)] };
}

/** The diff is found when it is first asked for, which `audit`, `search` and `usage` seldom do. */
function editOf(change: FileEdit['change'], path: string, before: string, after: string): FileEdit {
  let diff: string | undefined;
  return {
    change,
    path,
    get diff() {
      return (diff ??= diffOf(before, after));
    },
  };
}

/** A tool that is known only by its name. `mcpName` captures the server and the tool in an MCP tool's. */
export function namedTool(name: string, input: unknown, mcpName: RegExp): Action {
  const [, server, tool] = mcpName.exec(name) ?? [];
  return server && tool ? { type: 'mcp', server, tool, input } : { type: 'other', name, input };
}
