import { MISSING_PROGRAM } from '../commands.ts';
import { Unreachable, type OutageCause } from '../source.ts';

/** The status with which ssh reports a failure of its own. */
const SSH_FAILED = 255;

/** What OpenSSH prints, the most telling first. */
const SYMPTOMS: readonly [RegExp, OutageCause, string][] = [
  [/host key for .* has changed|host identification has changed/i, 'host-key', 'host key changed'],
  [/no \S+ host key is known/i, 'host-key', 'host key not known yet'],
  [/host key verification failed/i, 'host-key', 'host key not accepted'],
  [/permission denied \(|too many authentication failures/i, 'key-refused', 'key refused'],
  [/could not resolve hostname|hostname contains invalid/i, 'unknown-name', 'name not found'],
  [/timed out/i, 'timeout', 'connection timed out'],
  [/connection refused/i, 'refused', 'connection refused'],
  [/no route to host|network is unreachable|host is down/i, 'refused', 'no route to it'],
  [/exec request failed/i, 'no-shell', 'nothing to run there'],
];

/** Why ssh ended. Once the shell has answered, all that the login printed is beside the point. */
export function explainExit(status: number | null, stderr: string, hadAnswered: boolean): Unreachable {
  const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  const lastLine = lines.at(-1) ?? '';
  if (hadAnswered || status === null) return new Unreachable('lost', 'connection lost', lastLine);
  if (status === MISSING_PROGRAM && /\bssh: .*not found/.test(lastLine)) {
    return new Unreachable('no-shell', 'ssh is not installed here', lastLine);
  }
  if (status !== SSH_FAILED) return new Unreachable('no-shell', 'nothing to run there', lastLine);

  for (const [pattern, reason, message] of SYMPTOMS) {
    const line = lines.findLast((candidate) => pattern.test(candidate));
    if (line) return new Unreachable(reason, message, line);
  }
  return new Unreachable('lost', 'connection failed', lastLine);
}
