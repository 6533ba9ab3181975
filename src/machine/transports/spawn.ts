import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { Unreachable, type Machine } from '../source/source.ts';
import type { Transport } from './transport.ts';

/** Becomes the command, beside a guard that kills its process group once descriptor 3 closes, as it does however we die. */
const GUARDED = '{ read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 & exec "$@" 3<&-';

export interface HostProcess {
  process: ChildProcessWithoutNullStreams;
  /** Kills it, along with any proxy that it started. */
  end(): void;
}

/** Starts a long-lived command on a host, or with no transport on this machine. It cannot outlive this process. Throws `Unreachable` if it cannot start. */
export function spawnOn(transport: Transport | undefined, argv: readonly string[], env: Machine['env']): HostProcess {
  const child = spawn('/bin/sh', ['-c', GUARDED, 'sh', ...(transport?.command(argv) ?? argv)], {
    // A jump host's ssh does not inherit BatchMode. With no terminal and no askpass, it cannot prompt either.
    detached: true,
    // A transport's command may depend on the folder, as `vagrant ssh` does. A local one must not be held up by it.
    cwd: transport ? undefined : '/',
    env: { ...env, SSH_ASKPASS_REQUIRE: 'never' },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  child.on('error', () => {});
  if (child.pid === undefined) throw new Unreachable('lost', 'too many files or processes are open here');
  // `close` is not emitted while the guard, or a proxy that it has yet to end, holds a pipe.
  child.on('exit', () => child.stdio[3]?.destroy());
  // A failed write is followed by an exit, which says more.
  child.stdin.on('error', () => {});
  return {
    process: child,
    end() {
      for (const stream of child.stdio) stream?.destroy();
      // A process that is blocked on a dead mount may not die, and must not keep us alive.
      child.unref();
    },
  };
}
