// Claude Code gives its rate limits only to the status-line command. This puts a step in front of the user's command that
// saves the payload and passes it on unchanged. Settings go in as text and come out as text.
import type { Node } from 'jsonc-parser/lib/esm/main.js';
import { quoteArgv } from '../../shell/quote.ts';
import { append, nodeAt, remove } from './json-edit.ts';

const SCRIPT_NAME = 'fleetwatch-quota';
/** The longest window is a week. */
const KEPT_DAYS = 7;

// It stays in the settings if fleetwatch is removed, so it uses only POSIX tools, and whatever fails, the payload still goes
// on. The dot keeps a last line break, which `$(…)` would drop. The file's name can hold no dot or slash from the payload.
const SAVE_SCRIPT = [
  'j=$(cat; echo .); j=${j%.}',
  '( umask 077; case $j in *rate_limits*) ;; *) exit ;; esac',
  's=$(printf %s "$j" | grep -aoE "session_id. *: *.[[:alnum:]_-]+" | head -n 1 | grep -oE "[[:alnum:]_-]+$")',
  '[ "$s" ] && mkdir -p "$1" && printf %s "$j" >"$1/.$$" && mv -f "$1/.$$" "$1/$s.json"',
  `find "$1" -type f -mtime +${KEPT_DAYS} -delete ) >/dev/null 2>&1`,
  'printf %s "$j" 2>/dev/null',
].join('; ');

/** The user's command runs in the same shell as before, and its status is the pipeline's. It may end in a comment. */
const WRAPPED = new RegExp(`^/bin/sh -c '[^']*' ${SCRIPT_NAME} (?:[^]*? \\| \\(\\n([^]*)\\n\\)|[^]* >/dev/null)$`);

function wrapped(own: string | undefined, folder: string): string {
  const save = quoteArgv(['/bin/sh', '-c', SAVE_SCRIPT, SCRIPT_NAME, folder]);
  return own?.trim() ? `${save} | (\n${own}\n)` : `${save} >/dev/null`;
}

export function passesQuotaOn(settings: string): boolean {
  return WRAPPED.test(String(commandNode(settings)?.value));
}

/** Throws if the status line is not of a kind that can be wrapped. */
export function withQuota(settings: string, folder: string): string {
  const plain = withoutQuota(settings);
  const [root, statusLine, command] = [nodeAt(plain, []), nodeAt(plain, ['statusLine']), commandNode(plain)];
  if (!root) return withQuota(`${plain}{}\n`, folder);
  if (!statusLine) return append(plain, root, { type: 'command', command: wrapped(undefined, folder) }, 'statusLine');
  if (typeof command?.value !== 'string' || !command.value.trim()) throw new Error('its "statusLine" has no command');
  return withValue(plain, command, wrapped(command.value, folder));
}

export function withoutQuota(settings: string): string {
  const command = commandNode(settings);
  const [match, own] = WRAPPED.exec(String(command?.value)) ?? [];
  if (!command || !match) return settings;
  return own === undefined ? remove(settings, nodeAt(settings, ['statusLine'])!) : withValue(settings, command, own);
}

const commandNode = (settings: string): Node | undefined => nodeAt(settings, ['statusLine', 'command']);

function withValue(text: string, { offset, length }: Node, value: string): string {
  return text.slice(0, offset) + JSON.stringify(value) + text.slice(offset + length);
}
