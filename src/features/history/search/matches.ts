import type { Action, Place, SessionEvent } from '../../../session/events.ts';
import { oneLine } from '../../../text/clean.ts';
import { textPattern } from './words.ts';

export interface SearchQuery {
  words: readonly string[];
  /** Look also in what tools printed, and in the lines that edits changed. */
  toolOutput: boolean;
}

type MatchRole = 'user' | 'assistant' | 'command' | 'path' | 'output';

/** One prompt, reply, command, path or output that holds some of the words. */
export interface SearchMatch {
  /** On the host's clock. */
  at: number | undefined;
  place: Place | undefined;
  role: MatchRole;
  snippet: string;
  /** Which of the query's words it holds, by index. */
  words: number[];
}

export const MAX_MATCHES = 20;
const SNIPPET_LENGTH = 160;
const LEAD_IN_LENGTH = 40;

/** Collects one session's matches as its events go by. */
export class MatchCollector {
  readonly datedBy = new Set<SessionEvent['kind']>(['prompt', 'reply', 'call']);
  readonly #patterns: readonly RegExp[];
  readonly #toolOutput: boolean;
  #matches: SearchMatch[] = [];

  constructor({ words, toolOutput }: SearchQuery) {
    this.#patterns = words.map(textPattern);
    this.#toolOutput = toolOutput;
  }

  /** What a fork inherited is found in its parent. */
  add(event: SessionEvent): void {
    if (event.inherited) return;
    for (const [role, text] of searchedTexts(event, this.#toolOutput)) {
      const words = this.#patterns.flatMap((pattern, index) => (pattern.test(text) ? [index] : []));
      if (words.length === 0 || !this.#couldBeKept(words)) continue;
      const snippet = snippetOf(
        text,
        words.map((index) => this.#patterns[index]!),
      );
      if (this.#matches.some((other) => other.role === role && other.snippet === snippet)) continue;
      this.#matches = bestMatches(
        [...this.#matches, { at: event.at, place: event.place, role, snippet, words }],
        MAX_MATCHES,
      );
    }
  }

  /** In the order in which they were said. Empty unless every word occurs somewhere in the session. */
  result(): SearchMatch[] {
    return this.#patterns.every((_, index) => this.#isFound(index)) ? this.#matches : [];
  }

  #isFound(word: number): boolean {
    return this.#matches.some(({ words }) => words.includes(word));
  }

  /** A common word matches thousands of times, and cutting a snippet costs more than finding it. */
  #couldBeKept(words: readonly number[]): boolean {
    return (
      this.#matches.length < MAX_MATCHES ||
      words.some((word) => !this.#isFound(word)) ||
      this.#matches.some((other) => other.words.length < words.length)
    );
  }
}

/** At most `count`, in their given order: enough to show every word, then those with the most words, then the earliest. */
export function bestMatches<Match extends SearchMatch>(matches: readonly Match[], count: number): Match[] {
  const ranked = matches.toSorted((a, b) => b.words.length - a.words.length);
  const shown = new Set<number>();
  const needed = ranked.filter(({ words }) => words.filter((word) => !shown.has(word) && shown.add(word)).length > 0);
  const kept = new Set([...new Set([...needed, ...ranked])].slice(0, Math.max(count, needed.length)));
  return matches.filter((match) => kept.has(match));
}

function searchedTexts(event: SessionEvent, toolOutput: boolean): [MatchRole, string][] {
  switch (event.kind) {
    case 'prompt':
      return [['user', event.text]];
    case 'reply':
      return [['assistant', event.text]];
    case 'call':
      return textsOfAction(event.action, toolOutput);
    case 'output':
    case 'result':
      return toolOutput ? [['output', event.output]] : [];
    default:
      return [];
  }
}

function textsOfAction(action: Action, toolOutput: boolean): [MatchRole, string][] {
  switch (action.type) {
    case 'shell':
      return [['command', action.command]];
    case 'read':
      return [['path', action.path]];
    case 'edit':
      return action.changes.flatMap((edit): [MatchRole, string][] => [
        ['path', edit.movedTo ? `${edit.path} → ${edit.movedTo}` : edit.path],
        ['output', toolOutput ? edit.diff : ''],
      ]);
    case 'search':
      return [['command', `${action.query} ${action.path ?? ''}`]];
    case 'web':
      return [['command', action.target]];
    case 'mcp':
      return [['command', [action.server, action.tool, ...stringsIn(action.input)].join(' ')]];
    case 'delegate':
      return [['assistant', action.task]];
    case 'question':
      return action.questions.map(({ text, options }) => ['assistant', [text, ...options].join(' · ')]);
    case 'proposal':
      return [['assistant', action.text]];
    case 'other':
      return [];
  }
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The text around each word's first occurrence, on one line. Words that lie far apart each get a part of their own. */
export function snippetOf(text: string, patterns: readonly RegExp[]): string {
  const found = patterns.flatMap((pattern) => {
    const match = pattern.exec(text);
    return match ? [{ from: match.index, to: match.index + match[0].length }] : [];
  });
  const margin = text.length <= SNIPPET_LENGTH ? SNIPPET_LENGTH : Math.ceil(LEAD_IN_LENGTH / Math.sqrt(found.length));
  const parts: { from: number; to: number }[] = [];
  for (const word of found.sort((a, b) => a.from - b.from)) {
    const [from, to] = [Math.max(0, word.from - margin), word.to + 2 * margin];
    const last = parts.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else parts.push({ from, to });
  }
  // A cut can fall inside a surrogate pair.
  const shown = parts.map(({ from, to }) => oneLine(text.slice(from, to).replace(/\p{Cs}/gu, '')));
  const [opens, closes] = [parts[0]?.from === 0, (parts.at(-1)?.to ?? 0) >= text.length];
  // Joining copies the parts. A slice would keep the whole text in memory.
  return [...(opens ? [] : ['']), ...shown, ...(closes ? [] : [''])].join('…');
}
