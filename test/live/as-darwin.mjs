// `--as darwin`: makes the box look like a Mac to fleetwatch alone. The agents still run as they do on Linux.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serveAppleTools } from '../support/darwin/from-proc.mjs';

const STAND_INS = join(import.meta.dirname, '../support/darwin');

/** Must run inside a box, since it mounts over `/usr/sbin`, where a Mac has `lsof`. Gives the probe's new command. */
export async function asDarwin(probe) {
  for (const folder of ['/home/sbin', '/home/mac']) mkdirSync(folder);
  execFileSync('sh', ['-c', 'mount --bind /usr/sbin /home/sbin && /usr/bin/mount -t tmpfs sbin /usr/sbin']);
  for (const name of readdirSync('/home/sbin'))
    if (name !== 'lsof') symlinkSync(`/home/sbin/${name}`, `/usr/sbin/${name}`);
  await serveAppleTools({ ps: '/home/mac/ps', lsof: '/usr/sbin/lsof' }, { log: '/home/mac/calls' });
  // A program of its own, so that the command is still plain words. Its cache is apart from that of a probe on Linux.
  const script = `#!/bin/sh
export PATH="/home/mac:$PATH" NODE_OPTIONS='--require ${STAND_INS}/platform.cjs'
export XDG_CACHE_HOME="\${XDG_CACHE_HOME:-$HOME/.cache}/mac"
exec "$@"`;
  writeFileSync('/home/mac/run', script, { mode: 0o755 });
  return `/home/mac/run ${probe}`;
}
