// What Claude Code shows in its pane. It writes its status file only once the start-up dialogs are answered.
import { type DialogRules, meaningOf, type Patterns, type Suspicion } from '../liveness/index.ts';

export const DIALOG_TOP = /^─{20,}/m;
/** The selected choice of a dialog, with no input box below it. */
export const DIALOG = /^[\s│]*❯ \d\. (?![^]*^[\s│]*[❯>]\s)/m;
export const TURN_UNDER_WAY = /(esc|ctrl\+c) to interrupt/i;

const STARTUP: Patterns = [
  [/trust this folder|trust the files in this folder/i, 'trust this folder'],
  [/Select login method|Paste code here|Login successful/, 'log in'],
  [/Do you want to use this API key/, 'confirm the API key'],
  [/Choose the text style|Press Enter to continue/i, 'finish setting up'],
  [/running in Bypass Permissions mode/, 'accept bypass mode'],
  [/new MCP servers? found/i, "allow the project's MCP servers"],
  [/enter to confirm/i, 'answer a dialog at start-up'],
];

export const dialogs: DialogRules = {
  titles: [[/^[\u2800-\u28ff◐◑]/, 'working']],
  startup: (screen) => meaningOf(screen, STARTUP),
  because: 'its pane shows a dialog that comes before the first prompt',
};

export function suspectDialog(): Suspicion {
  const because = 'it has written no status file, as at a trust or login prompt';
  return { because, message: 'answer a dialog at start-up', afterMs: 5000 };
}
