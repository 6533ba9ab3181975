import type { Action, Question, Todo } from '../../session/events.ts';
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

/** The lines that both texts open and close with are context; all between them is replaced. */
export function diffOf(before: string, after: string): string {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const shorter = Math.min(old.length, fresh.length);
  let head = 0;
  while (head < shorter && old[head] === fresh[head]) head += 1;
  let tail = 0;
  while (head + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail += 1;
  return [
    ...old.slice(0, head).map((line) => ` ${line}`),
    ...old.slice(head, old.length - tail).map((line) => `-${line}`),
    ...fresh.slice(head, fresh.length - tail).map((line) => `+${line}`),
    ...old.slice(old.length - tail).map((line) => ` ${line}`),
  ].join('\n');
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function writeAction(path: string, content: string): Action {
  return { type: 'edit', changes: [{ change: 'add', path, diff: diffOf('', content) }] };
}

export function replaceAction(path: string, before: string, after: string): Action {
  return { type: 'edit', changes: [{ change: 'update', path, diff: diffOf(before, after) }] };
}

/** A tool that is known only by its name. `mcpName` captures the server and the tool in an MCP tool's. */
export function namedTool(name: string, input: unknown, mcpName: RegExp): Action {
  const [, server, tool] = mcpName.exec(name) ?? [];
  return server && tool ? { type: 'mcp', server, tool, input } : { type: 'other', name, input };
}
