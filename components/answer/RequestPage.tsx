// A request on a page of its own: one that the preview would cut, or a question with options to choose from.
import type { Question } from '../../src/session/events.ts';
import type { SessionState } from '../../src/session/state.ts';
import { memoised } from '../../src/text/memo.ts';
import { revealHidden } from '../../src/text/reveal.ts';
import type { Frame } from '../../src/view/frame.ts';
import { labelText } from '../../src/session/labels.ts';
import { faint, type Line, span } from '../../src/view/line.ts';
import { answerableLines, optionText } from '../../src/view/request.ts';
import { findRow, type ListRow } from '../../src/view/rows.ts';
import { wrap } from '../../src/view/wrap.ts';
import { StyledText } from '../layout.tsx';
import type { Page } from '../ui-state.ts';
import type { RequestPageState } from './state.ts';

const GONE: Line[] = [[faint('That request is no longer open.')]];

export function requestPage(row: ListRow, request: RequestPageState, scroll = 0): Page {
  const { action } = row.state.verdict.request ?? {};
  const count = action?.type === 'question' ? action.questions.length : 0;
  const what = count > 1 ? `question ${request.choices.length + 1} of ${count}` : 'request, in full';
  const host = row.state.host === 'local' ? '' : ` on ${row.state.host}`;
  return {
    title: `${labelText(row.name)}${host} · ${what}`,
    scroll,
    request,
    rows(width, frame) {
      const state = askerOn(frame, request);
      return drawn(state ? pageLines(state, request, width) : GONE);
    },
  };
}

/** The session, for as long as it still asks what the page was opened for. */
export function askerOn({ rows }: Frame, { sessionKey, answerId }: RequestPageState): SessionState | undefined {
  const state = findRow(rows, sessionKey)?.row.state;
  return state?.verdict.request?.answerId === answerId ? state : undefined;
}

export function questionOn(state: SessionState | undefined, { choices }: RequestPageState): Question | undefined {
  const action = state?.verdict.request?.action;
  return action?.type === 'question' ? action.questions[choices.length] : undefined;
}

const drawn = memoised((lines: readonly Line[]) => lines.map((line, row) => <StyledText key={row} line={line} />));

const pageLines = memoised((state: SessionState, page: RequestPageState, width: number): Line[] => {
  const question = questionOn(state, page);
  if (question) return questionBlocks(question, page, width).flat();
  return answerableLines(state, width) ?? GONE;
});

/** The question's rows, then each option's. */
export function questionBlocks(question: Question, { cursor, ticked }: RequestPageState, width: number): Line[][] {
  const texts = [...question.options.map((_, at) => optionText(question, at)), 'Something else…'];
  const options = texts.map((text, at) => {
    const box = !question.multiple
      ? ''
      : at === question.options.length
        ? '    '
        : ticked.includes(at + 1)
          ? '[x] '
          : '[ ] ';
    const lead = `${at === cursor ? '▸' : ' '} ${at + 1}. ${box}`;
    const lines = wrap(text, width - lead.length, { style: at === cursor ? 'selected' : 'plain' });
    return lines.map((line, row) => [span(row === 0 ? lead : ' '.repeat(lead.length)), ...line]);
  });
  return [[...wrap(revealHidden(question.text), width, { style: 'strong' }), []], ...options];
}
