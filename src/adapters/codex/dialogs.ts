// What Codex shows in its pane. It loads a thread at launch, unless a start-up dialog holds it up.
import type { DialogRules, Held, Patterns } from '../liveness/index.ts';
import { invocationOf } from './program.ts';

/** A dialog is named by what it asks. `menu` is one that a person opened, or of no known kind. */
type Screen = (typeof STARTUP)[number] | 'plan' | 'request' | 'menu' | 'working' | 'plain';

const STARTUP = ['trust this folder', 'sign in', 'review its hooks'] as const;
/** Every dialog ends in a line that names its keys. The prompt box never does. */
const DIALOG_KEYS = /(press )?enter (to )?(confirm|submit|continue|select)\b|\bt (to )?trust\b/i;
const HEADINGS: Patterns<Screen> = [
  [/^\s*Implement this plan\?/gm, 'plan'],
  [/^\s*(Trust this folder\?|Do you trust the contents)/gm, 'trust this folder'],
  [/^\W*\d\. Sign in with ChatGPT/gm, 'sign in'],
  [/^\W*(\d+ )?hooks? needs? review/gim, 'review its hooks'],
  [/^\s*(Would you like to |Do you want to approve |Allow .* to run tool|(Question|Field) \d+\/\d+)/gm, 'request'],
];
const ANY_STARTUP_DIALOG = 'answer a start-up prompt';

export const dialogs: DialogRules = {
  titles: [
    [/\[ [!.] \] Action Required/, 'asking'],
    [/[\u2801-\u28ff]/, 'working'],
  ],
  startup: (text) => (readScreen(text) === 'menu' ? ANY_STARTUP_DIALOG : startupDialogIn(text)),
};

export const startupDialogIn = (text: string): string | undefined => STARTUP.find((name) => name === readScreen(text));

export function suspectDialog({ agent }: Pick<Held, 'agent'>): string | undefined {
  return invocationOf(agent.args).reopens ? undefined : ANY_STARTUP_DIALOG;
}

/** Whether one of the title's parts is this text, whole or cut short. */
export function titleHolds(title: string, text: string | undefined): boolean {
  if (!text) return false;
  const parts = title.split(/ \| |\s*[\u2801-\u28ff]\s*/);
  const cutShort = parts.flatMap((part) => /^(.{8,})(\.{3}|…)$/.exec(part)?.[1] ?? []);
  return ` | ${parts.join(' | ')} | `.includes(` | ${text} | `) || cutShort.some((start) => text.startsWith(start));
}

export function readScreen(text: string): Screen {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const last = (count: number): string => lines.slice(-count).join('\n');
  if (!DIALOG_KEYS.test(last(2))) return last(12).includes('esc to interrupt)') ? 'working' : 'plain';
  // The conversation above a dialog may quote another, so the lowest heading counts.
  const body = lines.join('\n');
  const found = HEADINGS.flatMap(([heading, screen]) =>
    [...body.matchAll(heading)].map(({ index }) => ({ index, screen })),
  );
  return found.sort((a, b) => b.index - a.index)[0]?.screen ?? (/^\s*[›>] \d\. /m.test(body) ? 'menu' : 'plain');
}
