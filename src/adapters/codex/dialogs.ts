// What Codex shows in its pane. It loads a thread at launch, unless a start-up dialog holds it up.
import type { DialogRules, Held, Patterns, Suspicion } from '../liveness/index.ts';
import { invocationOf } from './program.ts';

/** `menu` is a dialog that a person opened, or one of no known kind. */
type Screen = 'plan' | 'trust' | 'login' | 'hooks' | 'request' | 'menu' | 'working' | 'plain';

/** Every dialog ends in a line that names its keys. The prompt box never does. */
const DIALOG_KEYS = /(press )?enter (to )?(confirm|submit|continue|select)\b/i;
const HEADINGS: Patterns<Screen> = [
  [/^\s*Implement this plan\?/gm, 'plan'],
  [/^\s*(Trust this folder\?|Do you trust the contents)/gm, 'trust'],
  [/^\W*\d\. Sign in with ChatGPT/gm, 'login'],
  [/^\s*Hooks need review/gm, 'hooks'],
  [/^\s*(Would you like to |Do you want to approve |Allow .* to run tool|(Question|Field) \d+\/\d+)/gm, 'request'],
];
const ANY_STARTUP_DIALOG = 'answer a start-up prompt';
const STARTUP: Partial<Record<Screen, string>> = {
  trust: 'trust this folder',
  login: 'sign in',
  hooks: 'review its hooks',
  menu: ANY_STARTUP_DIALOG,
};

export const dialogs: DialogRules = {
  titles: [
    [/\[ [!.] \] Action Required/, 'asking'],
    [/[\u2801-\u28ff]/, 'working'],
  ],
  startup: (screen) => STARTUP[readScreen(screen)],
  because: 'its pane shows a start-up prompt',
};

export function suspectDialog({ agent }: Pick<Held, 'agent'>): Suspicion {
  if (invocationOf(agent.args).reopens) return undefined;
  return { because: 'it has loaded no thread, as at a start-up prompt', message: ANY_STARTUP_DIALOG, afterMs: 3000 };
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
