// What Copilot shows in its pane.
import { type DialogRules, meaningOf, type Patterns } from '../liveness/index.ts';

/** A dialog ends in a line that names its keys, just above its border. The input box never does. */
const DIALOG_KEYS = /enter (to )?(select|accept|confirm)|esc (to )?cancel/i;
/** Copilot 1.0.102's schema marks the events behind these `ephemeral`: they are never written to the transcript. */
const UNLOGGED: Patterns = [
  [/ needs information\./, 'give a tool the information that it asks for'],
  [/is requesting to perform an inference request/, "allow an MCP server's request to the model"],
  [/(Session|Autopilot credit) limit reached/, 'limit reached: raise it or stop'],
  [/Switch to auto mode\?/, 'rate limit reached: switch to auto mode or wait'],
  [/Waiting for authorization/, 'sign in'],
];

export const dialogs: DialogRules = {
  startup: (screen) => meaningOf(screen, [[/trust the files in this folder\?[^]*to navigate/, 'trust this folder']]),
  followClaim: true,
};

export function unloggedDialogIn(screen: string): string | undefined {
  const foot = screen.trimEnd().split('\n').slice(-4).join('\n');
  return DIALOG_KEYS.test(foot) ? meaningOf(screen, UNLOGGED) : undefined;
}
