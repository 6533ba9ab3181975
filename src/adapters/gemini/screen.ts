// What Gemini shows in its pane.
import { posix } from 'node:path';
import { subjectOf } from '../../session/describe.ts';
import type { Action } from '../../session/events.ts';
import type { OpenCall } from '../../session/session.ts';

/** The dialogs that hold up a session and are no call's. None of them changes the title. */
const PROMPTS = [
  [/Do you trust the/, 'trust this folder'],
  [/How would you like to authenticate|Enter Gemini API Key|Waiting for authentication/, 'sign in'],
  [/Usage limit reached/, 'usage limit reached: keep trying, switch model or stop'],
  [/\d\. Keep trying/, 'the model is unavailable: keep trying, switch model or stop'],
  [/A potential loop was detected/, 'a loop was detected: stop or go on'],
] as const;
const REQUEST =
  /Allow execution of|Apply this change\?|Do you want to proceed\?|Answer Questions|Ready to start implementation\?/;
const ENOUGH_TO_TELL = 200;

/** `undefined` where the user has turned the changing title off. */
export function titleSays(title: string): 'ready' | 'working' | 'asking' | undefined {
  if (title.startsWith('◇')) return 'ready';
  if (title.startsWith('✋')) return 'asking';
  return /^[✦⏲]/.test(title) ? 'working' : undefined;
}

/** The box that ends the screen, where the input line is while nothing is asked. Those above it are history. */
export function dialogIn(screen: string): string | undefined {
  const lines = screen.trimEnd().split('\n');
  if (!/^\s*╰/.test(lines.at(-1) ?? '')) return undefined;
  return lines
    .slice(
      Math.max(
        0,
        lines.findLastIndex((line) => /^\s*╭/.test(line)),
      ),
    )
    .join('\n');
}

export function isRequest(dialog: string): boolean {
  return REQUEST.test(dialog);
}

export function promptIn(dialog: string): string | undefined {
  return isRequest(dialog) ? undefined : PROMPTS.find(([words]) => words.test(dialog))?.[1];
}

/** A request's first line: "Shell npm test". */
export function headingOf(dialog: string): string | undefined {
  return /^\s*│ \? +(.+?)(?: +\d+ of \d+)? *│$/m.exec(dialog)?.[1]?.replace(/ +/g, ' ');
}

/** After 30 quiet seconds of any command, the title asks for action in case it is waiting for input. */
export function showsRunningCommand(screen: string): boolean {
  return / to focus\)/.test(screen);
}

/** The call that the dialog is about. Of two commands that it shows, one is part of the other. */
export function callShownIn(dialog: string, calls: readonly OpenCall[]): OpenCall | undefined {
  const shown = unwrapped(dialog);
  const isEdit = dialog.includes('Apply this change?');
  return calls
    .filter(({ action }) => (action.type === 'edit') === isEdit)
    .map((call) => ({ call, mark: unwrapped(markOf(call.action)).slice(0, ENOUGH_TO_TELL) }))
    .filter(({ mark }) => mark !== '' && shown.includes(mark))
    .sort((a, b) => b.mark.length - a.mark.length)[0]?.call;
}

function markOf(action: Action): string {
  if (action.type === 'mcp') return action.tool;
  if (action.type === 'question') return action.questions[0]?.text ?? '';
  if (action.type === 'proposal') return 'Ready to start implementation?';
  const subject = subjectOf(action, undefined);
  return action.type === 'edit' ? posix.basename(subject) : subject;
}

function unwrapped(text: string): string {
  return text.replace(/[\s│]/g, '');
}
