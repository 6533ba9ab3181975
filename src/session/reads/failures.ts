import { resolvePath } from '../../shell/paths.ts';
import { digest } from '../../text/digest.ts';
import type { Action } from '../events.ts';

/** The commands that have failed on every run since the session's latest edit, oldest first. */
export type Failures = [fingerprint: string, times: number][];

type ShellAction = Action & { type: 'shell' };

const MAX_FAILURES = 16;

export function timesFailed(failures: Failures, command: ShellAction, cwd: string | undefined): number {
  if (failures.length === 0) return 0;
  const key = fingerprint(command, cwd);
  return failures.find(([other]) => other === key)?.[1] ?? 0;
}

/** Notes how a command ended, and gives the number of times in a row that it has failed. */
export function recordCommandEnd(
  failures: Failures,
  command: ShellAction,
  cwd: string | undefined,
  failed: boolean,
): number {
  if (!failed && failures.length === 0) return 0;
  const key = fingerprint(command, cwd);
  const index = failures.findIndex(([other]) => other === key);
  const before = index < 0 ? 0 : (failures.splice(index, 1)[0]?.[1] ?? 0);
  if (!failed) return 0;
  if (failures.push([key, before + 1]) > MAX_FAILURES) failures.shift();
  return before + 1;
}

function fingerprint({ command, cwd: own }: ShellAction, cwd: string | undefined): string {
  const text = `${own ? resolvePath(own, cwd) : cwd}\n${command}`;
  return text.length <= 200 ? text : digest(text);
}
