import { quoteArgv } from '../../../shell/quote.ts';
import { KILL_FUNCTIONS } from '../kill.ts';
import { MAC_PACKAGE_PATH, MISSING_PROGRAM, type CommandResult } from '../source.ts';
import { TAG } from './arguments.ts';
import type { Link } from './link.ts';

/** A longer output is kept on both sides, so that the next run of that command need send only the lines that are new. */
const MIN_KEPT_CHARS = 8192;

/**
 * macOS has no `timeout`. The output passes through a `sed` that quits at the status line, so that a process which
 * the command leaves behind can neither hold up the shell nor write into a later reply.
 *
 * `fw_diff` prints a new line after a `+`, and a run of old ones as the numbers of its first and last.
 */
export const RUN_FUNCTIONS = `${KILL_FUNCTIONS}
[ -d /System/Library ] && PATH=$PATH:${MAC_PACKAGE_PATH}
fw_run() {
  fw_seconds=$1; fw_input=$2; shift 2
  {
    if [ -n "$fw_input" ]; then printf %s "$fw_input" | exec "$@" & else exec "$@" </dev/null & fi
    fw_command=$!
    { trap 'kill $!; exit' TERM; sleep $fw_seconds & wait $!; fw_kill $fw_command; } >/dev/null &
    wait $fw_command
    printf '\\n${TAG} %d\\n\\n' $?
    kill $!
  } | LC_ALL=C sed '/^${TAG} /q'
}
fw_diff() {
  printf '%s\\n' "$1" ${TAG} "$2" | LC_ALL=C awk '
    function flush() { if (first) print first, last; first = 0 }
    !isNew { if ($0 "" == "${TAG}") isNew = 1; else old[$0] = NR; next }
    !($0 in old) { flush(); print "+" $0; next }
    { if (!first || old[$0] != last + 1) { flush(); first = old[$0] } last = old[$0] }
    END { flush() }'
}
fw_alive() { for fw_pid do kill -0 $fw_pid; fw_out=$fw_out$?; done; }`;

const OUTPUT = new RegExp(`^(.*)\\n${TAG} (\\d+)$`, 's');

/** For each link, the last command with a long output, such as a Mac's `ps`. `lines` is absent until the shell has kept them too. */
const longOutputs = new WeakMap<Link, { call: string; lines?: string[]; isInUse?: boolean }>();

export async function run(
  link: Link,
  command: readonly string[],
  timeoutSeconds: number,
  input = '',
): Promise<CommandResult> {
  if (command.length === 0 || [...command, input].some((word) => word.includes('\0')))
    return { status: MISSING_PROGRAM, stdout: '' };
  const call = `fw_run ${timeoutSeconds} ${quoteArgv([input, ...command])}`;
  const kept = longOutputs.get(link);
  let output: string;
  if (kept?.call === call && !kept.isInUse) {
    kept.isInUse = true;
    const diff = kept.lines ? 'fw_out=$(fw_diff "$fw_long" "$fw_now")' : 'false';
    const { body, status } = await link.request(
      `fw_now=$(${call}); ${diff} || { fw_out=$fw_now; fw_long=$fw_now; false; } && fw_long=$fw_now`,
    );
    const lines = body.toString().split('\n');
    kept.lines = status === 0 ? lines.flatMap((line) => expand(line, kept.lines ?? [])) : lines;
    kept.isInUse = false;
    output = kept.lines.join('\n');
  } else {
    output = (await link.request(`fw_out=$(${call})`)).body.toString();
    if (output.length > Math.max(MIN_KEPT_CHARS, kept?.lines?.join().length ?? 0) && !kept?.isInUse)
      longOutputs.set(link, { call });
  }
  const [, stdout = '', status = MISSING_PROGRAM] = OUTPUT.exec(output) ?? [];
  return { status: Number(status), stdout };
}

function expand(line: string, old: readonly string[]): string[] {
  const [first = 0, last] = line.split(' ').map(Number);
  return line.startsWith('+') ? [line.slice(1)] : old.slice(first - 1, last);
}

export async function areAlive(link: Link, pids: readonly number[]): Promise<boolean[]> {
  const statuses = pids.length > 0 ? (await link.request(`fw_alive ${pids.join(' ')}`)).body.toString() : '';
  return pids.map((_, index) => statuses[index] === '0');
}
