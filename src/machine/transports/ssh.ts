import { quoteArgv } from '../../shell/quote.ts';
import { MISSING_PROGRAM, Unreachable, type OutageCause } from '../source/source.ts';
import type { Transport } from './transport.ts';

const OPTIONS = [
  'BatchMode=yes',
  'Compression=yes',
  'ConnectTimeout=10',
  // What a user's config sets up for logging in is not wanted for a background reader.
  'RequestTTY=no',
  'RemoteCommand=none',
  'PermitLocalCommand=no',
  'ClearAllForwardings=yes',
  'ForwardAgent=no',
  'ForwardX11=no',
  // An open master is used, but none is started: it would outlive us.
  'ControlMaster=no',
].flatMap((option) => ['-o', option]);

/**
 * Becomes `ssh "$@"`. For a `ProxyJump`, ssh starts another ssh that inherits none of our options, and so may leave a
 * master behind. So the jump is made here, as the `ProxyCommand` that ssh would have built, by this same script.
 * The `ControlPath` is pinned, since its `%C` depends on the jump.
 */
const SSH_WITH_OWN_JUMPS = `settings=$({ ssh -G "$@" </dev/null; printf '\\n.\\n'; } 2>/dev/null | while read -r line && [ "$line" != . ]; do printf '%s\\n' "$line"; done)
jumps= socket=none
while read -r key value; do
  case $key in proxyjump) jumps=$value ;; controlpath) socket=$value ;; esac
done <<END
$settings
END
case $jumps in '') exec ssh "$@" ;; *,*) earlier="-o 'ProxyJump=\${jumps%,*}'" ;; *) earlier= ;; esac
last=\${jumps##*,}
again="/bin/sh -c 'eval \\"\\$FLEETWATCH_SSH\\"' sh -o BatchMode=yes -o ControlMaster=no $earlier"
exec ssh -S "$socket" -o "ProxyCommand=$again -W '[%h]:%p' 'ssh://\${last#ssh://}'" "$@"`;
const SSH = ['/bin/sh', '-c', 'export FLEETWATCH_SSH="$1"; shift; eval "$FLEETWATCH_SSH"', 'sh', SSH_WITH_OWN_JUMPS];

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

/** `destination` is what the user would give `ssh`, so their config, keys and jump hosts apply. */
export function sshTransport(destination: string): Transport {
  if (destination === '' || destination.startsWith('-')) throw new Error(`"${destination}" is not a host name`);
  return {
    id: destination,
    description: { program: 'ssh', checkCommand: `ssh ${destination} true` },
    // The account's login shell reads the line, and `exec` means the same in every one, fish and csh included.
    command: (argv) => [...SSH, ...OPTIONS, '--', destination, `exec ${quoteArgv(argv, 'any')}`],
    // ssh refuses a command where its config has one too.
    interactive: (line) => ['ssh', '-t', '-o', 'RemoteCommand=none', '--', destination, line],
    explainExit,
  };
}

function explainExit(status: number, lines: readonly string[]): Unreachable {
  const lastLine = lines.at(-1) ?? '';
  if (status === MISSING_PROGRAM && /\bssh: .*not found/.test(lastLine)) {
    return new Unreachable('no-program', 'ssh is not installed here', lastLine);
  }
  if (status !== SSH_FAILED) return new Unreachable('no-shell', 'nothing to run there', lastLine);

  for (const [pattern, reason, message] of SYMPTOMS) {
    const line = lines.findLast((candidate) => pattern.test(candidate));
    if (line) return new Unreachable(reason, message, line);
  }
  return new Unreachable('lost', 'connection failed', lastLine);
}
