// A login with no terminal often lacks `codex` on its PATH. The daemon keeps a copy of itself in the home, and on Linux a
// running terminal's own program can be named.
const FIND_AND_RUN = `export CODEX_HOME="$1"; c=codex
for k in "$1"/packages/app-server-daemon/releases/*/bin/codex "$(readlink "/proc/$2/exe")"; do
  case $k in */codex) [ -x "$k" ] && c=$k ;; esac
done
shift 2; exec "$c" "$@"`;

/** Runs Codex with these arguments, for this home. */
export function codexCommand(home: string, args: readonly string[], terminalPid?: number): string[] {
  return ['sh', '-c', FIND_AND_RUN, 'sh', home, String(terminalPid ?? 0), ...args];
}
