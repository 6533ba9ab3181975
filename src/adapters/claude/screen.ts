// The last resort, for a process that has no status to give: an older version, or one that is still starting.
import type { Inspector } from '../../machine/processes/inspector.ts';
import type { Pane } from '../../machine/terminals/terminal.ts';
import type { Signal } from '../../session/presence.ts';
import type { Asker } from './asking.ts';
import { about, type Report } from './signal.ts';

const STARTUP_DIALOGS = [
  [/trust this folder|trust the files in this folder/i, 'trust this folder'],
  [/Select login method|Paste code here|Login successful/, 'log in'],
  [/Do you want to use this API key/, 'confirm the API key'],
  [/Choose the text style|Press Enter to continue/i, 'finish setting up'],
  [/running in Bypass Permissions mode/, 'accept bypass mode'],
  [/new MCP servers? found/i, "allow the project's MCP servers"],
  [/enter to confirm/i, 'answer a dialog at start-up'],
] as const;

const SPINNER = /^[\u2800-\u28ff◐◑]/;
/** The selected choice of a dialog, with no input box below it. */
const DIALOG = /^[\s│]*❯ \d\. (?![^]*^[\s│]*[❯>]\s)/m;
const WORKING = /(esc|ctrl\+c) to interrupt/i;

export async function startupDialog(pane: Pane, inspector: Inspector): Promise<Signal | undefined> {
  const text = (await inspector.paneText(pane)) ?? '';
  const message = STARTUP_DIALOGS.find(([pattern]) => pattern.test(text))?.[1];
  return (
    message && { activity: 'blocked', because: 'its pane shows a dialog that comes before the first prompt', message }
  );
}

/** For a turn that the transcript leaves open. */
export async function reportOfPane(
  pane: Pane,
  inspector: Inspector,
  asker: Asker | undefined,
): Promise<Report | undefined> {
  if (SPINNER.test(pane.title)) return { activity: 'working', because: "its pane's title shows a spinner" };
  const text = await inspector.paneText(pane);
  if (text === undefined) return undefined;
  if (asker && DIALOG.test(text)) return about(asker, { activity: 'blocked', because: 'its pane shows a dialog' });
  if (WORKING.test(text)) return { activity: 'working', because: 'its pane shows a turn under way' };
  return asker ? undefined : { activity: 'resting', because: 'its pane shows no turn under way', doubtful: true };
}
