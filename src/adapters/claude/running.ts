import type { Process } from '../../machine/processes/inspector.ts';
import type { OpenCall } from '../../session/session.ts';
import { descendants } from '../shared/family.ts';

/**
 * Says whether a call is under way. The transcript marks only some of those that are, so a command is also looked for
 * below the agent, where a shell runs `… eval '<command>' < /dev/null && pwd -P …`.
 */
export function runningBelow(agent: Process, processes: readonly Process[]): (call: OpenCall) => boolean {
  let shells: string[] | undefined;
  return ({ stage, action }) => {
    if (stage === 'started') return true;
    if (action.type !== 'shell') return false;
    shells ??= descendants(agent, processes).map(({ argv }) => unquoted(argv.join(' ')));
    const script = unquoted(`eval ${action.command} && pwd -P`);
    return shells.some((shell) => shell.includes(script));
  };
}

/** The shell's copy of a command is quoted anew, and has its input redirected at a place that varies. */
function unquoted(command: string): string {
  return command.replace(/[^\p{L}\p{N}]/gu, '').replaceAll('devnull', '');
}
