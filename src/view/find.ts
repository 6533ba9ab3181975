import type { SessionState } from '../session/state.ts';
import { memoised } from '../text/memo.ts';

const folded = (text: string): string => text.normalize().toLowerCase();

const wordsOf = (query: string): string[] => folded(query).split(/\s+/).filter(Boolean);

/** Whether a text holds every word of the query, in any case. */
export function textMatcher(query: string): (text: string) => boolean {
  const words = wordsOf(query);
  return (text) => words.every((word) => folded(text).includes(word));
}

/** Whether a session or its subagents hold every word of the query. A word that opens with `@` picks a host. */
export function matcher(query: string): (state: SessionState) => boolean {
  const words = wordsOf(query);
  return (state) =>
    words.every((word) =>
      word.startsWith('@') ? folded(state.host).startsWith(word.slice(1)) : haystack(state).includes(word),
    );
}

const haystack = memoised((state: SessionState): string => {
  const { meta, lastPrompt, lastReply, timeline, changedFiles } = state.session;
  return folded(
    [
      [state.project, state.vendor, state.id, state.verdict.error, state.presence.pane?.windowName],
      [meta.title, meta.branch, meta.cwd, lastPrompt, lastReply],
      timeline.map(({ text }) => text),
      Object.keys(changedFiles),
      state.subagents.map((subagent) => haystack(subagent)),
    ]
      .flat()
      .join('\n'),
  );
});
