// jsonc-parser's own `modify` reformats the lines around an edit. These touch only the member added or removed.
// The package's main file loads its parts in a way that cannot be bundled, hence the path.
import { findNodeAtLocation, type JSONPath, type Node, parseTree } from 'jsonc-parser/lib/esm/main.js';

export function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

/** Adds a value at the end of a list, or under `key` in an object, laid out like the rest of the text. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const last = container.children?.at(-1);
  const isOneLine = container.parent ? !/\n/.test(text.trim()) : last !== undefined && !/\n/.test(text.trim());
  const indentUnit = isOneLine ? '' : (/^[ \t]+(?=\S)/m.exec(text)?.[0] ?? '  ');
  const newline = isOneLine ? '' : (/\r?\n/.exec(text)?.[0] ?? '\n');
  const outer = newline + (isOneLine ? '' : indentAt(text, container.offset));
  const inner = outer + indentUnit;
  const label = key === undefined ? '' : `${JSON.stringify(key)}:${isOneLine ? '' : ' '}`;
  const member = inner + label + JSON.stringify(value, undefined, indentUnit).replaceAll('\n', inner);
  if (last) return splice(text, end(last), end(last), `,${member}`);
  return splice(text, container.offset + 1, end(container) - 1, member + outer);
}

/** Takes out a list's item, or an object's value with its key. */
export function remove(text: string, node: Node): string {
  const member = node.parent?.type === 'property' ? node.parent : node;
  const container = member.parent ?? member;
  const siblings = container.children ?? [];
  const [before, after] = [siblings[siblings.indexOf(member) - 1], siblings[siblings.indexOf(member) + 1]];
  if (before) return splice(text, end(before), end(member), '');
  return after
    ? splice(text, member.offset, after.offset, '')
    : splice(text, container.offset + 1, end(container) - 1, '');
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}

function end({ offset, length }: Node): number {
  return offset + length;
}

function splice(text: string, from: number, to: number, insert: string): string {
  return text.slice(0, from) + insert + text.slice(to);
}
