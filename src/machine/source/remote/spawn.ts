import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Machine } from '../source.ts';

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
];

/** Becomes ssh, beside a guard that ends ssh and its proxies once descriptor 3 closes, as it does however we die. */
const GUARDED_SSH = '{ read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 & exec ssh "$@" 3<&-';

export interface Ssh {
  process: ChildProcessWithoutNullStreams;
  end(): void;
}

/** Starts `sh` on the target. `exec sh` means the same in every login shell, fish and csh included. */
export function spawnSsh(target: string, env: Machine['env']): Ssh {
  const words = [...OPTIONS.flatMap((option) => ['-o', option]), '--', target, 'exec sh'];
  const child = spawn('/bin/sh', ['-c', GUARDED_SSH, 'sh', ...words], {
    // A jump host's ssh does not inherit BatchMode. With no terminal and no askpass, it cannot prompt either.
    detached: true,
    env: { ...env, SSH_ASKPASS_REQUIRE: 'never' },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  // `close` is not emitted while the guard, or a proxy that it has yet to end, holds a pipe.
  child.on('exit', () => child.stdio[3]?.destroy());
  return {
    process: child,
    end() {
      for (const stream of child.stdio) stream?.destroy();
    },
  };
}
