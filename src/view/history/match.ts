import type { FoundSession } from '../../features/history/search/index.ts';
import { type SearchMatch, snippetOf } from '../../features/history/search/matches.ts';
import { textPattern } from '../../features/history/search/words.ts';
import type { TimelineEntry } from '../../session/session.ts';
import { type SessionState, withSubagents } from '../../session/state.ts';
import { memoised } from '../../text/memo.ts';
import { textWords } from '../find.ts';
import { cut, faint, type Line, span, widthOf } from '../line.ts';

const ROLE_WORDS: Record<SearchMatch['role'], string> = {
  user: 'you',
  assistant: 'agent',
  command: 'run',
  path: 'file',
  output: 'output',
};
const ROLE_WIDTH = 7;
const SHORT_LEAD_IN_LENGTH = 12;

const ENTRY_ROLES: Partial<Record<TimelineEntry['kind'], SearchMatch['role']>> = {
  prompt: 'user',
  reply: 'assistant',
  question: 'assistant',
  proposal: 'assistant',
  delegate: 'assistant',
  read: 'path',
  edit: 'path',
};

export interface RowMatch extends Pick<FoundSession['matches'][number], 'role' | 'snippet' | 'place' | 'subagentId'> {
  queryWords: readonly string[];
}

/** The first of the texts that hold the most words. `undefined` for a session that matched only by its name, folder or branch. */
export const whyFound = memoised(
  (state: SessionState, query: string, found: FoundSession | undefined): RowMatch | undefined => {
    const queryWords = textWords(query);
    const inTranscript = found?.matches.reduce((best, match) =>
      match.words.length > best.words.length ? match : best,
    );
    if (inTranscript) return { ...inTranscript, queryWords };

    const patterns = queryWords.map(textPattern);
    let best: { entry: TimelineEntry; count: number; subagentId?: string } | undefined;
    for (const member of withSubagents([state]))
      for (const entry of member.session.timeline) {
        const count = patterns.filter((pattern) => pattern.test(entry.text)).length;
        if (count > (best?.count ?? 0)) best = { entry, count, subagentId: member === state ? undefined : member.id };
      }
    if (!best) return undefined;
    const { kind, text, place } = best.entry;
    return {
      role: ENTRY_ROLES[kind] ?? 'command',
      snippet: snippetOf(text, patterns),
      place,
      subagentId: best.subagentId,
      queryWords,
    };
  },
);

/** What takes the place of a row's activity, if anything does. */
export function rowNote(
  { findMatch, wasCutOff }: { findMatch?: () => RowMatch | undefined; wasCutOff?: boolean },
  width: number,
): Line | undefined {
  const match = findMatch?.();
  if (match) return matchLine(match, match.queryWords, width);
  return wasCutOff ? cut([span('cut off by a reboot', 'bad'), faint('; R resumes it')], width) : undefined;
}

/** Who said it, and the snippet with the words marked. Where it does not fit, the text between the words gives way. */
export function matchLine(
  { role, snippet }: Pick<SearchMatch, 'role' | 'snippet'>,
  words: readonly string[],
  width: number,
): Line {
  const anyWord = new RegExp(words.map((word) => textPattern(word).source).join('|'), 'g');
  const line = (keep: number): Line => {
    const spans = [faint(ROLE_WORDS[role].padEnd(ROLE_WIDTH))];
    let from = 0;
    for (const { index, 0: word } of snippet.matchAll(anyWord)) {
      spans.push(span(shortened(snippet.slice(from, index), from === 0 ? 0 : keep, keep)), span(word, 'urgent'));
      from = index + word.length;
    }
    return [...spans, span(snippet.slice(from))];
  };
  const whole = line(Infinity);
  return cut(widthOf(whole.slice(0, -1)) < width ? whole : line(SHORT_LEAD_IN_LENGTH), width);
}

function shortened(text: string, head: number, tail: number): string {
  const characters = Array.from(text);
  if (characters.length <= head + tail + 1) return text;
  return [...characters.slice(0, head), '…', ...characters.slice(-tail)].join('');
}
