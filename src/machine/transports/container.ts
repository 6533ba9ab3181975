import { quoteArgv } from '../../shell/quote.ts';
import { MISSING_PROGRAM, Unreachable, type OutageCause } from '../source/source.ts';
import type { Transport } from './transport.ts';

/** What docker, podman and kubectl print, the most telling first. Commands given with `--exec` mostly wrap one of them. */
const SYMPTOMS: readonly [RegExp, OutageCause, string][] = [
  [/executable file (`.*` )?not found|failed to execute sh\b/i, 'no-shell', 'it has no sh'],
  [
    /permission denied|operation not permitted|forbidden|unauthorized|must be logged in/i,
    'not-allowed',
    'permission refused',
  ],
  [
    /cannot connect to|failed to connect|unable to connect|connection .*refused/i,
    'refused',
    'its daemon or server does not answer',
  ],
  [/is paused/i, 'stopped', 'it is paused'],
  [/on running containers/i, 'stopped', 'it is stopped or paused'],
  [
    /not running|is restarting|is stopped|completed pod|container not found|not have a host/i,
    'stopped',
    'it is stopped',
  ],
  [/unable to find user/i, 'unknown-name', 'it has no user of that name'],
  [/no such container|no container with|\(NotFound\)|does not exist/i, 'unknown-name', 'there is none of that name'],
];

/** `docker://[USER@]NAME`, and the same for podman. */
export function containerTransport(program: 'docker' | 'podman', address: string): Transport {
  const [name = '', user] = address.split('@').reverse();
  const where = [...(user === undefined ? [] : ['--user', user]), name];
  return wrapping(`${program}://${address}`, program, {
    piped: [program, 'exec', '-i', ...where],
    onTerminal: [program, 'exec', '-it', '-e', 'TERM', ...where],
  });
}

/** `kubectl://[NAMESPACE/]POD`, in the current context and the pod's default container. */
export function kubectlTransport(address: string): Transport {
  const [pod = '', namespace] = address.split('/').reverse();
  const where = [...(namespace === undefined ? [] : ['--namespace', namespace]), pod, '--'];
  return wrapping(`kubectl://${address}`, 'kubectl', {
    piped: ['kubectl', 'exec', '-i', ...where],
    onTerminal: ['kubectl', 'exec', '-it', ...where],
  });
}

/** `line` is the user's own shell command, which runs its further arguments somewhere else. */
export function execTransport(line: string): Transport {
  const prefix = ['/bin/sh', '-c', `${line} "$@"`, 'sh'];
  const program = line.split(/\s+/).find((word) => !word.includes('=')) ?? line;
  const transport = wrapping(`exec:${line}`, program, { piped: prefix, onTerminal: prefix });
  return { ...transport, description: { program, checkCommand: `${line} true` } };
}

function wrapping(id: string, program: string, prefixes: { piped: string[]; onTerminal: string[] }): Transport {
  return {
    id,
    description: { program, checkCommand: quoteArgv([...prefixes.piped, 'true'], 'any') },
    mayShareFiles: true,
    command: (argv) => [...prefixes.piped, ...argv],
    interactive: (line) => [...prefixes.onTerminal, 'sh', '-c', line],
    explainExit: (status, lines) => explainExit(program, status, lines),
  };
}

export function explainExit(program: string, status: number, lines: readonly string[]): Unreachable {
  const lastLine = lines.at(-1) ?? '';
  if (status === MISSING_PROGRAM && lastLine.startsWith('sh: ') && lastLine.includes(`${program}: `))
    return new Unreachable('no-program', `${program} is not installed here`, lastLine);
  for (const [pattern, reason, message] of SYMPTOMS) {
    const line = lines.findLast((candidate) => pattern.test(candidate));
    if (line) return new Unreachable(reason, message, line);
  }
  // docker reports a missing program on its output, which is not ours to read, and with a shell's status.
  if (status === MISSING_PROGRAM) return new Unreachable('no-shell', 'it has no sh', lastLine);
  // A shell that is given no input ends at once, and well.
  if (status === 0)
    return new Unreachable('no-shell', 'its command does not pass its input on, as `docker exec -i` does', lastLine);
  return new Unreachable('lost', `${program} ended with status ${status}`, lastLine);
}
