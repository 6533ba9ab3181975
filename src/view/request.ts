// A request that can be answered, drawn whole: these lines are all that a key may approve.
import { relativeTo, subjectOf } from '../session/describe.ts';
import type { Action, Question } from '../session/events.ts';
import type { SessionState } from '../session/state.ts';
import type { Request } from '../session/verdict.ts';
import { memoised } from '../text/memo.ts';
import { revealLookAlikes } from '../text/look-alikes.ts';
import { revealHidden } from '../text/reveal.ts';
import { editPassages, field } from './action.ts';
import type { Line } from './line.ts';
import { type Passage, wrapPassages } from './wrap.ts';

/** `undefined` unless the session has a request that can be answered. */
export function answerableLines(
  { verdict: { request }, session, stale }: SessionState,
  width: number,
): Line[] | undefined {
  return request?.answerId && !stale ? requestLines(request, session.meta.cwd, width) : undefined;
}

const requestLines = memoised((request: Request, cwd: string | undefined, width: number): Line[] => {
  const { action, details = [], reason } = request;
  const passages = [
    ...(action ? askedPassages(action, cwd) : []),
    ...labelFirst(
      'Also',
      details.map((detail) => ({ text: revealLookAlikes(detail), hangs: true })),
    ),
    ...field('Its reason', reason && revealHidden(reason)),
  ];
  return wrapPassages(passages, width);
});

function askedPassages(action: Action, cwd: string | undefined): Passage[] {
  const exact = (text: string): Passage => ({ text: revealLookAlikes(text), style: 'strong', hangs: true });
  switch (action.type) {
    case 'shell':
      return [
        ...labelFirst('Wants to run', [exact(action.command)]),
        ...field('In', action.cwd !== undefined && action.cwd !== cwd ? revealLookAlikes(action.cwd) : undefined),
      ];
    case 'edit': {
      const changes = action.changes.flatMap(({ path, movedTo, diff, change }) => {
        const shown = (name: string): string => revealLookAlikes(relativeTo(cwd, name));
        return editPassages(
          { change, path: shown(path), movedTo: movedTo && shown(movedTo), diff: revealHidden(diff) },
          cwd,
        );
      });
      return labelFirst('Wants to edit', changes);
    }
    case 'question':
      return action.questions.flatMap((question) =>
        labelFirst('Asks', [
          { text: revealHidden(question.text), style: 'strong' },
          ...question.options.map((_, at) => ({ text: `${at + 1}. ${optionText(question, at)}`, hangs: true })),
        ]),
      );
    case 'proposal':
      return labelFirst('Its plan', [{ text: revealHidden(action.text.trim()) }]);
    case 'mcp':
    case 'other':
      return labelFirst('Wants to call', [
        exact(subjectOf(action, cwd)),
        { ...exact(JSON.stringify(action.input ?? {})), style: 'plain' },
      ]);
    default:
      return labelFirst('Wants to', [
        exact(`${action.type === 'web' ? action.mode : action.type} ${subjectOf(action, cwd)}`),
      ]);
  }
}

export function optionText({ options, descriptions }: Question, index: number): string {
  const [label = '', description] = [options[index], descriptions?.[index]];
  return revealHidden(description && description !== label ? `${label}: ${description}` : label);
}

function labelFirst(label: string, passages: readonly Passage[]): Passage[] {
  return passages.map((passage, at) => ({ ...passage, label: at === 0 ? label : '' }));
}
