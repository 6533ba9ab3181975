import { quoteArgv } from '../../shell/quote.ts';

/** Passed to the script as `$0`. A settings file holds other tools' hooks too, and ours are found by this word. */
const SCRIPT_NAME = 'fleetwatch-hook';
const PAYLOAD_LIFETIME_MINUTES = 24 * 60;

// The hook runs on every tool call, and stays in the settings if fleetwatch is removed, so it uses only POSIX tools.
// The agent hands it to the user's shell, and fish reads quotes and backslashes differently, so it holds neither.
// The file's name comes from the payload, so only letters, digits, `_` and `-` are taken: never a dot or a slash.
const SAVE_PAYLOAD_SCRIPT = [
  'exec >/dev/null 2>&1',
  'umask 077',
  't="$1/.$$"',
  'mkdir -p "$1" && chmod 700 "$1" && cat >"$t" || { cat; rm -f "$t"; exit 0; }',
  'f() { grep -aoE "$1. *: *.[[:alnum:]_-]+" "$t" | head -n 1 | grep -oE "[[:alnum:]_-]+$"; }',
  's=$(f session_id) && e=$(f hook_event_name) && mv -f "$t" "$1/$s.$e.json" || rm -f "$t"',
  `find "$1" -type f -mmin +${PAYLOAD_LIFETIME_MINUTES} -delete`,
  'exit 0',
].join('; ');

/** The command that runs a hook's script with `store` as `$1`. By default it saves each payload as `<session>.<event>.json`. */
export function hookCommand(store: string, script = SAVE_PAYLOAD_SCRIPT): string {
  return quoteArgv(['/bin/sh', '-c', script, SCRIPT_NAME, store]);
}

export function isFleetwatchHook(command: unknown): boolean {
  return typeof command === 'string' && command.includes(`' ${SCRIPT_NAME} `);
}
