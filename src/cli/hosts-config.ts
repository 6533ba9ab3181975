// Edits the two lists of hosts in the config file's text, and leaves every other character of it as it is.
import { parse } from 'smol-toml';

export type HostsKey = 'hosts' | 'exec';

interface TomlToken {
  text: string;
  start: number;
  end: number;
}

/** A comment, a string of any of TOML's four kinds, a bare word, a line break, or one other character. */
const TOKEN = /#[^\r\n]*|"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\w-]+|\n|[^\s\uFEFF]/g;

/** The list's tokens, from its `[` to its `]`, or else where a new top-level key can go. `toml` must be valid. */
function findList(toml: string, key: HostsKey): TomlToken[] | number {
  const tokens = [...toml.matchAll(TOKEN)].map(({ 0: text, index }) => ({
    text,
    start: index,
    end: index + text.length,
  }));
  let depth = 0;
  let list: number | undefined;
  let afterLastKey = toml.startsWith('\uFEFF') ? 1 : 0;
  for (const [at, { text, end }] of tokens.entries()) {
    const startsLine = depth === 0 && (at === 0 || tokens[at - 1]?.text === '\n');
    // Whatever follows a table's header belongs to that table, and a comment just above the header is about it.
    if (startsLine && text === '[') return afterLastKey;
    if (startsLine && text.replace(/["']/g, '') === key && tokens[at + 1]?.text === '=') list = at + 2;
    if (text === '[' || text === '{') depth++;
    if ((text === ']' || text === '}') && --depth === 0 && list !== undefined) return tokens.slice(list, at + 1);
    if (text !== '\n' && !text.startsWith('#')) afterLastKey = toml.indexOf('\n', end) + 1;
  }
  return toml.length;
}

const isString = ({ text }: TomlToken): boolean => /^["']/.test(text);
const splice = (text: string, start: number, end: number, inserted = ''): string =>
  text.slice(0, start) + inserted + text.slice(end);

export function withEntry(toml: string, key: HostsKey, entry: string): string {
  const [list, quoted, lineEnd] = [findList(toml, key), JSON.stringify(entry), toml.includes('\r\n') ? '\r\n' : '\n'];
  if (typeof list === 'number') {
    const endsLine = /(^\uFEFF?|\n)$/.test(toml.slice(0, list));
    return splice(toml, list, list, `${endsLine ? '' : lineEnd}${key} = [${quoted}]${lineEnd}`);
  }
  const last = list.findLast(isString);
  const close = (list.at(-1) as TomlToken).start;
  if (!last) return splice(toml, close, close, quoted);
  const indent = /\n([ \t]*)$/.exec(toml.slice(0, last.start))?.[1];
  const endOfLine = list.find(({ text, start }) => text === '\n' && start > last.start)?.end ?? Infinity;
  const comma = list.find(({ text, start }) => text === ',' && start > last.start)?.start;
  const isOneALine = indent !== undefined && Math.max(comma ?? 0, last.end) < endOfLine && endOfLine <= close;
  if (!isOneALine) return splice(toml, last.end, last.end, `, ${quoted}`);
  // The new line goes after any comment on the last entry.
  return splice(
    splice(toml, endOfLine, endOfLine, `${indent}${quoted},${lineEnd}`),
    last.end,
    last.end,
    comma ? '' : ',',
  );
}

/** Puts `change`'s result in place of each entry, and removes one for which that is empty. */
export function withChangedEntries(toml: string, key: HostsKey, change: (entry: string) => string): string {
  const list = findList(toml, key);
  for (const token of typeof list === 'number' ? [] : list.filter(isString)) {
    const entry = String(parse(`entry = ${token.text}`).entry as string);
    const changed = change(entry);
    if (changed === entry) continue;
    const edited = changed
      ? splice(toml, token.start, token.end, JSON.stringify(changed))
      : without(toml, list as TomlToken[], token);
    return withChangedEntries(edited, key, change);
  }
  return toml;
}

function without(toml: string, list: readonly TomlToken[], entry: TomlToken): string {
  const comma = list.find(({ text, start }) => text === ',' && start > entry.start);
  const uncommaed = comma ? splice(toml, comma.start, comma.end) : toml;
  const [before, after] = [uncommaed.slice(0, entry.start), uncommaed.slice(entry.end)];
  const isAloneOnLine = /\n[ \t]*$/.test(before) && /^[ \t]*\r?\n/.test(after);
  if (isAloneOnLine) return before.replace(/[ \t]*$/, '') + after.replace(/^[ \t]*\r?\n/, '');
  return comma ? before + after.replace(/^[ \t]+/, '') : before.replace(/(["']), *$/, '$1') + after;
}
