// A mount that never answers, as sshfs or NFS does once its server has gone: a FUSE mount with nobody behind it.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';

const MOUNT = ['mount', '-i', '-c', '-t', 'fuse', '-o', 'fd=3,rootmode=40000,user_id=0,group_id=0', 'dead'];

/** It takes root, FUSE and a mount namespace, so that nothing else on the machine can touch the mount. */
export const canMakeDeadMounts =
  process.getuid() === 0 &&
  spawnSync('unshare', ['-m', 'sh', '-c', `${MOUNT.join(' ')} /mnt 3<>/dev/fuse`]).status === 0;

/** A mount namespace. `enter` is the start of a command line that runs inside it. */
export async function openMountNamespace() {
  const holder = spawn('unshare', ['-m', '--propagation', 'private', 'sh', '-c', 'echo; exec cat']);
  await new Promise((resolve) => holder.stdout.once('data', resolve));
  const enter = ['nsenter', '-m', '-t', String(holder.pid)];
  const devices = [];
  /** Whatever is blocked on the mounts fails at once, and they stay broken. */
  const abort = () => devices.splice(0).forEach((device) => closeSync(device));
  return {
    enter,
    kill(path) {
      mkdirSync(path, { recursive: true });
      devices.push(openSync('/dev/fuse', 'r+'));
      execFileSync(enter[0], [...enter.slice(1), ...MOUNT, path], {
        stdio: ['ignore', 'ignore', 'inherit', devices.at(-1)],
      });
    },
    revive(path) {
      abort();
      execFileSync(enter[0], [...enter.slice(1), 'umount', '-l', '-c', path]);
    },
    close() {
      abort();
      holder.kill();
    },
  };
}
