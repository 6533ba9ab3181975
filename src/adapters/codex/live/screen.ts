// What Codex's terminal shows: its title, and as a last resort its text.

const ASKS = /\[ [!.] \] Action Required/;
const SPINNER = /[\u2801-\u28ff]/;
/** Every dialog ends in a line that names its keys. The prompt box never does. */
const DIALOG_KEYS = /(press )?enter (to )?(confirm|submit|continue|select)\b/i;
const CHOICE = /^\s*[›>] \d\. /m;
const DIALOGS: readonly (readonly [RegExp, Screen])[] = [
  [/^\s*Implement this plan\?/m, 'plan'],
  [/^\s*(Trust this folder\?|Do you trust the contents)/m, 'trust'],
  [/^\W*\d\. Sign in with ChatGPT/m, 'login'],
  [/^\s*Hooks need review/m, 'hooks'],
  [/^\s*(Would you like to |Do you want to approve |Allow .* to run tool|(Question|Field) \d+\/\d+)/m, 'request'],
];

/** `menu` is a dialog that a person opened, or one of no known kind. */
export type Screen = 'plan' | 'trust' | 'login' | 'hooks' | 'request' | 'menu' | 'working' | 'plain';

/** A plain title proves nothing: the user chooses what it holds, and can turn the spinner off. */
export function readTitle(title: string): 'asks' | 'working' | undefined {
  if (ASKS.test(title)) return 'asks';
  return SPINNER.test(title) ? 'working' : undefined;
}

/** Whether one of the title's parts is this text, whole or cut short. */
export function titleHolds(title: string, text: string | undefined): boolean {
  if (!text) return false;
  const parts = title.split(/ \| |\s*[\u2801-\u28ff]\s*/);
  return (
    ` | ${parts.join(' | ')} | `.includes(` | ${text} | `) ||
    parts.some((part) => /.{8}(\.{3}|…)$/.test(part) && text.startsWith(part.replace(/(\.{3}|…)$/, '')))
  );
}

export function readScreen(text: string): Screen {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const foot = lines.slice(-2).join('\n');
  if (!DIALOG_KEYS.test(foot)) return /esc to interrupt\)/.test(lines.slice(-12).join('\n')) ? 'working' : 'plain';
  // The conversation above a dialog may quote another, so the lowest heading counts.
  const body = lines.join('\n');
  const lastAt = (heading: RegExp): number => [...body.matchAll(new RegExp(heading, 'gm'))].at(-1)?.index ?? -1;
  const [lowest] = DIALOGS.filter(([heading]) => heading.test(body)).sort(([a], [b]) => lastAt(b) - lastAt(a));
  return lowest?.[1] ?? (CHOICE.test(body) ? 'menu' : 'plain');
}
