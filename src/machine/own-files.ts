// fleetwatch's own files (config, state, cache, log) are read and written in place, by calls that block.
import { closeSync, constants, fstatSync, openSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathResolver, stallingMounts } from './source/local/mounts.ts';
import { unseenPathIn } from './source/mounts.ts';
import { everyPoll } from './source/poll-timer.ts';

const ANSWER_TIMEOUT_MS = 700;
/** An answer vouches only for the calls right behind it. A silence is believed for longer, since each costs a wait. */
const VERDICT_LIFETIME_MS = { answers: 100, silent: 60_000 };
/** Asking a mount whether it answers starts a process, so a file on one is watched less closely. */
const POLLS_PER_PROBE = 5;
/** The shell itself never touches the mount, so it can always be ended. */
const PROBE = `trap 'kill -s KILL $!; exit 1' TERM; [ -e "$1" ] & wait`;

const verdicts = new Map<string, { answers: boolean; expiresAt: number }>();

function stallingMountOf(path: string): string | undefined {
  return stallingMounts().size === 0 ? undefined : pathResolver()(resolve(path)).mount;
}

/** False if the path leads into a mount that does not answer, where any call would block for good. */
export function canTouch(path: string): boolean {
  const mount = stallingMountOf(path);
  if (mount === undefined) return true;
  const verdict = verdicts.get(mount);
  if (verdict && performance.now() < verdict.expiresAt) return verdict.answers;

  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const options = { cwd: '/', stdio: 'ignore', timeout: ANSWER_TIMEOUT_MS } as const;
  const answers = spawnSync('/bin/sh', ['-c', PROBE, 'sh', unseenPathIn(mount)], options).status === 0;
  verdicts.set(mount, { answers, expiresAt: performance.now() + VERDICT_LIFETIME_MS[answers ? 'answers' : 'silent'] });
  return answers;
}

/** Throws what a file call would, had it given up. */
export function assertTouchable(path: string): void {
  if (!canTouch(path)) throw Object.assign(new Error('its mount does not answer'), { code: 'ETIMEDOUT' });
}

/** As `readFileSync`, but it throws where that would wait: on a FIFO, a device or a dead mount. */
export function readOwnFile(path: string): Buffer {
  assertTouchable(path);
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
  try {
    if (!fstatSync(file).isFile()) throw Object.assign(new Error('not a regular file'), { code: 'EISDIR' });
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}

/** Calls `onChange` when the file has changed, until the returned function is called. It keeps no process alive. */
export function watchOwnFile(path: string, onChange: () => void): () => void {
  function version(): string | undefined {
    try {
      const stats = canTouch(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
      return stats && `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
    } catch {
      return undefined;
    }
  }
  // `fs.watchFile` would stat in a thread, and one that is blocked there keeps the process from exiting.
  let [last, polls] = [version(), 0];
  const poll = (): void => {
    if (++polls % POLLS_PER_PROBE !== 0 && stallingMountOf(path) !== undefined) return;
    const before = last;
    if ((last = version()) !== before) onChange();
  };
  return everyPoll(poll, { ref: false });
}
