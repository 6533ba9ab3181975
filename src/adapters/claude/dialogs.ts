// What Claude Code shows in its pane. It writes its status file only once the start-up dialogs are answered.
import { type DialogRules, meaningOf, type Patterns } from '../liveness/index.ts';

export const DIALOG_TOP = /^─{20,}/m;
/** The selected choice of a dialog, with no input box below it. */
export const DIALOG = /^[\s│]*❯ \d\. (?![^]*^[\s│]*[❯>]\s)/m;
export const TURN_UNDER_WAY = /(esc|ctrl\+c) to interrupt|… \(\d+[hms]\b/i;
/** Asked before a long, old session is loaded, when the status file is already there. */
export const RESUME_DIALOG =
  /❯ \d\. (Resume from summary|Resume full session|Don't ask me again)[^]*Enter to confirm[^\n]*\s*$/;

const ANY_DIALOG = 'answer a dialog at start-up';
const STARTUP: Patterns = [
  [/trust this folder|trust the files in this folder/i, 'trust this folder'],
  [/Select login method|Paste code here|Login successful/, 'log in'],
  [/Do you want to use this API key/, 'confirm the API key'],
  [/Choose the text style|Press Enter to continue/i, 'finish setting up'],
  [/running in Bypass Permissions mode/, 'accept bypass mode'],
  [/new MCP servers? found/i, "allow the project's MCP servers"],
  [/enter to confirm/i, ANY_DIALOG],
];

export const dialogs: DialogRules = {
  titles: [[/^[\u2800-\u28ff◐◑]/, 'working']],
  startup: (screen) => meaningOf(screen, STARTUP),
};

export const suspectDialog = (): string => ANY_DIALOG;
