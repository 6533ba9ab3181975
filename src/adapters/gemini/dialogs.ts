// What Gemini shows in its pane, and which dialog its settings call for where there is no pane to read.
import { posix } from 'node:path';
import { asObject, type Json } from '../../store/json.ts';
import type { DialogRules, Held, LivenessContext, OpenCall, Patterns } from '../liveness/index.ts';
import { callShownIn, meaningOf } from '../liveness/index.ts';

/** After 30 quiet seconds of any command the title asks for action, in case it waits for input. The screen then has this. */
export const RUNNING_COMMAND = / to focus\)/;

/** The dialogs that hold up a session and are about no call. None of them changes the title. */
const PROMPTS: Patterns = [
  [/Do you trust the/, 'trust this folder'],
  [/How would you like to authenticate|Enter Gemini API Key|Waiting for authentication/, 'sign in'],
  [/Usage limit reached/, 'usage limit reached: keep trying, switch model or stop'],
  [/\d\. Keep trying/, 'the model is unavailable: keep trying, switch model or stop'],
  [/A potential loop was detected/, 'a loop was detected: stop or go on'],
];
const REQUEST =
  /Allow execution of|Apply this change\?|Do you want to proceed\?|Answer Questions|Ready to start implementation\?/;
const SHOWN_CHARACTERS = 200;

export const dialogs: DialogRules = {
  titles: [
    [/^◇/, 'ready'],
    [/^✋/, 'asking'],
    [/^[✦⏲]/, 'working'],
  ],
  startup: (screen) => (REQUEST.test(lastBox(screen)) ? undefined : meaningOf(lastBox(screen), PROMPTS)),
  followClaim: true,
};

/** A dialog is the box that ends the screen, where the input line is otherwise. The boxes above it are history. */
function lastBox(screen: string): string {
  const lines = screen.trimEnd().split('\n');
  const top = lines.findLastIndex((line) => /^\s*╭/.test(line));
  return /^\s*╰/.test(lines.at(-1) ?? '') ? lines.slice(Math.max(0, top)).join('\n') : '';
}

/** `heading` is a request's first line, such as "Shell npm test". */
type ShownRequest = { isRequest: boolean; call?: OpenCall; heading?: string };

export function requestIn(screen: string, calls: OpenCall[]): ShownRequest {
  const box = lastBox(screen);
  const ofItsKind = calls.filter(({ action }) => (action.type === 'edit') === box.includes('Apply this change?'));
  const plan = box.includes('Ready to start implementation?') && calls.find(({ action }) => action.type === 'proposal');
  const heading = /^\s*│ \? +(.+?)(?: +\d+ of \d+)? *│$/m.exec(box)?.[1]?.replace(/ +/g, ' ');
  return { isRequest: REQUEST.test(box), call: plan || callShownIn(box, ofItsKind, SHOWN_CHARACTERS), heading };
}

/** It is only a suspicion, since an editor or the system's settings may spare the user the dialog. */
export async function suspectDialog({ agent, main }: Held, context: LivenessContext): Promise<string | undefined> {
  // A sandboxed one's settings are not in the home that it writes to.
  if (main?.session.turn || agent.env.SANDBOX) return undefined;
  // On a Mac it saves these paths in lower case.
  const folded = (path: string): string => (context.machine.platform === 'darwin' ? path.toLowerCase() : path);
  const settings = await readSettings('settings.json', context);
  const { folderTrust, auth } = asObject(settings.security);
  const isTrusted =
    asObject(folderTrust).enabled === false ||
    agent.args.includes('--skip-trust') ||
    agent.env.GEMINI_CLI_TRUST_WORKSPACE ||
    Object.entries(await readSettings('trustedFolders.json', context)).some(([path, rule]) =>
      folded(`${agent.cwd}/`).startsWith(folded(posix.join(rule === 'TRUST_PARENT' ? posix.dirname(path) : path, '/'))),
    );
  if (!isTrusted) return 'trust this folder';
  return (asObject(auth).selectedType ?? settings.selectedAuthType) ? undefined : 'sign in';
}

/** These files may have comments. */
async function readSettings(name: string, { files, home }: LivenessContext): Promise<Json> {
  const { parse } = await import('jsonc-parser/lib/esm/main.js');
  return asObject(parse((await files.text(`${home}/${name}`)) ?? ''));
}
