import { quoteArgv } from '../../../shell/quote.ts';
import { COMMAND_TIMEOUT_SECONDS, MAC_PACKAGE_PATH, MISSING_PROGRAM, type CommandResult } from '../source.ts';
import type { Link } from './link.ts';
import { TAG } from './arguments.ts';

/**
 * macOS has no `timeout`. The output passes through a `sed` that quits at the status line, so that a process which
 * the command leaves behind can neither hold up the shell nor write into a later reply.
 */
export const RUN_FUNCTIONS = `
[ -d /System/Library ] && PATH=$PATH:${MAC_PACKAGE_PATH}
fw_run() {
  {
    exec "$@" </dev/null &
    fw_command=$!
    { trap 'kill $!; exit' TERM; sleep ${COMMAND_TIMEOUT_SECONDS} & wait $!; kill -s KILL $fw_command; } >/dev/null &
    wait $fw_command
    printf '\\n${TAG} %d\\n\\n' $?
    kill $!
  } | LC_ALL=C sed '/^${TAG} /q'
}`;

const OUTPUT = new RegExp(`^(.*)\\n${TAG} (\\d+)$`, 's');

export async function run(link: Link, command: readonly string[]): Promise<CommandResult> {
  const isRunnable = command.length > 0 && !command.some((word) => word.includes('\0'));
  const reply = isRunnable ? await link.request(`fw_out=$(fw_run ${quoteArgv(command)})`) : undefined;
  const [, stdout = '', status = MISSING_PROGRAM] = OUTPUT.exec(reply?.body.toString() ?? '') ?? [];
  return { status: Number(status), stdout };
}
