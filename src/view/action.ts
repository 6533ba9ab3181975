import { relativeTo, subjectOf } from '../session/describe.ts';
import type { Action, FileEdit, Question } from '../session/events.ts';
import { revealLookAlikes } from '../text/look-alikes.ts';
import { gap, joined, span, type Line, type Style } from './line.ts';
import { markdownLines } from './markdown.ts';
import type { Passage } from './wrap.ts';

const DIFF_STYLES: Partial<Record<string, Style>> = { '+': 'good', '-': 'bad', '@': 'faint' };

/** An action in full: a command, an edit's diff, a question's options, a plan's text, a tool's input. */
export function actionPassages(action: Action, cwd: string | undefined): Passage[] {
  switch (action.type) {
    case 'shell': {
      const elsewhere = action.cwd !== undefined && action.cwd !== cwd;
      return [
        { text: `$ ${revealLookAlikes(action.command)}`, style: 'strong', hangs: true },
        ...(elsewhere ? [aside(`in ${action.cwd}`)] : []),
      ];
    }
    case 'edit':
      return action.changes.flatMap((change) => editPassages(change, cwd));
    case 'question':
      return action.questions.flatMap(questionPassages);
    case 'proposal':
      return [{ text: action.text.trim(), render: markdownLines }];
    case 'mcp':
    case 'other':
      return [
        { text: subjectOf(action, cwd), style: 'strong' },
        ...(action.input === undefined ? [] : [{ text: inputText(action.input) }]),
      ];
    default:
      return [{ text: `${action.type} ${subjectOf(action, cwd)}`, style: 'strong' }];
  }
}

/** A bare command, or else the action as it is shown. */
export function actionText(action: Action, cwd: string | undefined): string {
  if (action.type === 'shell') return action.command;
  return actionPassages(action, cwd)
    .map(({ text }) => text)
    .join('\n');
}

export function editedName(path: string, movedTo: string | undefined, cwd: string | undefined): string {
  return `${relativeTo(cwd, path)}${movedTo ? ` → ${relativeTo(cwd, movedTo)}` : ''}`;
}

export function editPassages({ change, path, movedTo, diff }: FileEdit, cwd: string | undefined): Passage[] {
  const title = `${change} ${editedName(path, movedTo, cwd)}`;
  return [{ text: title, style: 'strong' }, ...diffPassages(diff)];
}

function questionPassages({ text, options }: Question): Passage[] {
  return [{ text, style: 'strong' }, ...options.map((option, index) => ({ text: `  ${index + 1}. ${option}` }))];
}

function inputText(input: unknown): string {
  try {
    return typeof input === 'string' ? input : JSON.stringify(input, null, 2);
  } catch {
    // A request that a hook reports has not passed the transcript reader's limit.
    return 'Its input is nested too deeply to show.';
  }
}

export const aside = (text: string): Passage => ({ text, style: 'faint' });

export function diffPassages(diff: string): Passage[] {
  const lines = diff === '' ? [] : diff.replace(/\r?\n$/, '').split(/\r?\n/);
  return lines.map((text) => ({ text, style: DIFF_STYLES[text.charAt(0)], hangs: true }));
}

/** A passage, or none if there is nothing to say. */
export const field = (label: string | undefined, text: string | undefined, style?: Style): Passage[] =>
  text?.trim() ? [{ label, text: text.trim(), style }] : [];

/** A reply's field, shown as rendered Markdown. */
export const replyField = (label: string | undefined, text: string | undefined): Passage[] =>
  field(label, text).map((passage) => ({ ...passage, render: markdownLines }));

export function lineCounts(added = 0, removed = 0): Line {
  return joined(
    [added > 0 ? [span(`+${added}`, 'good')] : [], removed > 0 ? [span(`-${removed}`, 'bad')] : []],
    gap(1),
  );
}
