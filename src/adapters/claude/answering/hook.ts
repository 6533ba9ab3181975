// The PermissionRequest hook, and the command that answers it. Claude Code starts one hook process with each dialog and
// takes whichever answers first, so the process itself ties an answer to its request.
//
// A waiting hook has two files in the store, named `<Claude's pid>-<start of the wait>-<hook's pid>`: `.json` holds the
// request, and `.fifo` is the pipe from which it reads its answer. A file that a tool writes can never take a pipe's place.
import type { HookSettings } from '../../adapter.ts';

/** Sets `w` to when the present wait began. It fails unless the status file `$s` says that a dialog is up. */
const READ_WAIT = `wait_began() {
  j=; read -r j <"$s"
  case $j in *'"status":"waiting"'*) ;; *) return 1 ;; esac
  w=\${j#*'"statusUpdatedAt":'}; w=\${w%%[!0-9]*}; [ -n "$w" ]
}`;

// Seen in Claude Code 2.1.358. In `-p` runs and for background subagents no dialog shows until the hook has ended.
const LEAVE_UNLESS_A_DIALOG_SHOWS = `
[ "$CLAUDE_CODE_ENTRYPOINT" = cli ] && grep -q '"kind":"interactive".*"status":' "$s" || exit 0
h=\${p%%'"tool_name"'*}
field() { v=\${h#*'"'$1'":"'}; printf %s "\${v%%'"'*}"; }
case $h in *'"agent_id"'*)
  t=$(field transcript_path)
  grep -q '"requestShape":"foreground"' "\${t%.jsonl}/subagents/agent-$(field agent_id).meta.json" || exit 0 ;;
esac
n=0; until wait_began; do n=$((n + 1)); [ $n -le 40 ] && sleep 0.05 || exit 0; done`;

// An agent may write in its workspace unasked, so an answer from there could be its own.
const LEAVE_UNLESS_THE_STORE_IS_PRIVATE = `
mkdir -p "$1" && [ ! -h "$1" ] && [ -O "$1" ] && chmod 700 "$1" && d=$(cd "$1" && pwd -P) || exit 0
for k in . "\${CLAUDE_PROJECT_DIR:-.}"; do k=$(cd "$k" && pwd -P); case $d/ in "\${k%/}"/*) exit 0 ;; esac; done`;

// Neither a Yes in the pane nor Claude Code's death ends a hook, so a watcher does, by sending it an empty line.
// It looks ever less often, since each `sleep` is a new process below Claude Code, and sets a dashboard looking again.
const WAIT_FOR_THE_ANSWER = `
f=$d/$CLAUDE_PID-$w-$$; began=$w
tidy() { rm -f "$f.json" "$f.new" "$f.taken" "$f.fifo"; }
trap tidy EXIT; trap 'exit 0' HUP INT TERM
find "$d" ! -type d -mmin +1500 -delete
mkfifo "$f.fifo" && exec 3<>"$f.fifo" && printf %s "$p" >"$f.new" && mv "$f.new" "$f.json" || exit 0
{ n=2; while sleep $n; [ -p "$f.fifo" ] && kill -0 $$ "$CLAUDE_PID" && wait_began && [ "$w" = "$began" ]; do
    [ $n -ge 32 ] || n=$((n * 2)); done
  tidy; echo >&3; } >/dev/null &
read -r a <&3; printf %s "$a"`;

const HOOK_SCRIPT = [
  'exec 2>/dev/null; umask 077; p=$(cat); s=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/sessions/$CLAUDE_PID.json',
  READ_WAIT,
  LEAVE_UNLESS_A_DIALOG_SHOWS.trim(),
  LEAVE_UNLESS_THE_STORE_IS_PRIVATE.trim(),
  WAIT_FOR_THE_ANSWER.trim(),
].join('\n');

export const hooks: HookSettings = {
  file: 'settings.json',
  events: ['PermissionRequest'],
  script: HOOK_SCRIPT,
  timeoutSeconds: 24 * 3600,
  onlyByName: true,
  purpose: 'let you answer from here: fleetwatch hooks install claude',
  notice: 'Running sessions take it up within seconds. A dialog that is already open must be answered in its pane.',
};

/** The status of `deliverCommand` when it has written nothing. */
export const NOT_WAITING = 4;

// Only one rename of the request can succeed, so only one answer ever enters the pipe. Opening the pipe for reading too
// means that a dead hook cannot block the write.
const DELIVER_SCRIPT = `s=$1; began=$2; f=$3
${READ_WAIT}
wait_began && [ "$w" = "$began" ] && [ -p "$f.fifo" ] && exec 3<>"$f.fifo" && mv "$f.json" "$f.taken" || exit ${NOT_WAITING}
cat >&3`;

/** `files` is the path of a hook's files, less the extension. The command reads the answer as one line of input. */
export function deliverCommand(statusFile: string, waitBegan: number, files: string): string[] {
  return ['sh', '-c', DELIVER_SCRIPT, 'sh', statusFile, String(waitBegan), files];
}
