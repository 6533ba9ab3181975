import type { SessionState } from '../session/state.ts';
import { memoised } from '../text/memo.ts';

const normalised = (text: string): string => text.normalize().toLowerCase();

const wordsOf = (query: string): string[] => normalised(query).split(/\s+/).filter(Boolean);

/** Picks the sessions that a reboot cut off. */
export const REBOOT_WORD = /(?<!\S)@reboot(?!\S)/i;

export const hostWordsOnly = (query: string): string => query.replace(/(?<!\S)[^@\s]\S*/g, '');

/** The words that are looked for in transcripts. */
export const textWords = (query: string): string[] =>
  query.split(/\s+/).filter((word) => word && !word.startsWith('@'));

/** Whether a text holds every word of the query, in any case. */
export function textMatcher(query: string): (text: string) => boolean {
  const words = wordsOf(query);
  return (text) => words.every((word) => normalised(text).includes(word));
}

/** Whether a session or its subagents hold every word of the query. A word that opens with `@` picks a host. */
export function matcher(query: string): (state: SessionState) => boolean {
  const words = wordsOf(query);
  return (state) =>
    words.every((word) =>
      word.startsWith('@') ? normalised(state.host).startsWith(word.slice(1)) : searchedText(state).includes(word),
    );
}

const searchedText = memoised((state: SessionState): string => {
  const { meta, lastPrompt, lastReply, timeline, changedFiles } = state.session;
  return normalised(
    [
      [state.project, state.vendor, state.id, state.verdict.error, state.presence.pane?.windowName],
      [meta.title, meta.branch, meta.cwd, lastPrompt, lastReply],
      timeline.map(({ text }) => text),
      Object.keys(changedFiles),
      state.subagents.map((subagent) => searchedText(subagent)),
    ]
      .flat()
      .join('\n'),
  );
});
