// The whole of a request as plain text, for the JSON row and the log of answers.
import { revealHidden } from '../text/reveal.ts';
import { subjectOf } from './describe.ts';
import type { Action } from './events.ts';
import type { Row } from './row-schema.ts';
import type { Request } from './verdict.ts';

/** Hidden characters are spelled out rather than dropped, since a script may approve what it reads here. */
export function requestInRow(request: Request, sessionCwd: string | undefined): NonNullable<Row['request']> {
  const { kind, action, reason, details = [] } = request;
  const questions = (action?.type === 'question' ? action.questions : []).map(({ text, options, multiple }) => ({
    text: revealHidden(text),
    options: options.map(revealHidden),
    multiple: multiple ?? false,
  }));
  const cwd = (action?.type === 'shell' ? action.cwd : undefined) ?? sessionCwd;
  return {
    kind,
    text: revealHidden([action ? wholeText(action) : (reason ?? ''), ...details].join('\n')),
    reason: action && reason ? revealHidden(reason) : null,
    cwd: cwd === undefined ? null : revealHidden(cwd),
    options: questions[0]?.options ?? [],
    questions,
  };
}

function wholeText(action: Action): string {
  switch (action.type) {
    case 'edit':
      return action.changes
        .map(({ change, path, movedTo, diff }) => `${change} ${path}${movedTo ? ` -> ${movedTo}` : ''}\n${diff}`)
        .join('\n');
    case 'mcp':
    case 'other':
      return `${subjectOf(action, undefined)} ${JSON.stringify(action.input ?? {})}`;
    case 'question':
      return action.questions.map(({ text }) => text).join('\n');
    case 'proposal':
      return action.text;
    default:
      return subjectOf(action, undefined);
  }
}
