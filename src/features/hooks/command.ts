import { quoteArgv } from '../../shell/quote.ts';

/** The script's name for itself, by which our hooks are told from others. */
const MARK = 'fleetwatch-hook';
const KEPT_MINUTES = 24 * 60;

// It needs only a POSIX system, so it is quick and outlives fleetwatch. It holds no single quote and no backslash,
// which fish would read differently. The names that it takes from the payload cannot hold a dot or a slash.
const SCRIPT = [
  'exec >/dev/null 2>&1',
  'umask 077',
  't="$1/.$$"',
  'mkdir -p "$1" && chmod 700 "$1" && cat >"$t" || { cat; rm -f "$t"; exit 0; }',
  'f() { grep -aoE "$1. *: *.[[:alnum:]_-]+" "$t" | head -n 1 | grep -oE "[[:alnum:]_-]+$"; }',
  's=$(f session_id) && e=$(f hook_event_name) && mv -f "$t" "$1/$s.$e.json" || rm -f "$t"',
  `find "$1" -type f -mmin +${KEPT_MINUTES} -delete`,
  'exit 0',
].join('; ');

/** The command that files each payload in `store`, as `<session>.<event>.json`. */
export function hookCommand(store: string): string {
  return quoteArgv(['/bin/sh', '-c', SCRIPT, MARK, store]);
}

export function isOurs(command: unknown): boolean {
  return typeof command === 'string' && command.includes(`' ${MARK} `);
}
