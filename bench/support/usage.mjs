// What a process costs, from /proc.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const MS_PER_TICK = 10;

function children(pid) {
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' '))
    .filter(Boolean);
}

/** CPU time in ms: its own, that of the children that it has reaped, and that of those that live. */
function cpuTime(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    const own = fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * MS_PER_TICK, 0);
    return children(pid).reduce((sum, child) => sum + cpuTime(child), own);
  } catch {
    return 0; // It ended while it was being read.
  }
}

/** The percentage of one core that it uses over so many seconds. */
export async function cpuShare(pid, seconds) {
  const [before, start] = [cpuTime(pid), performance.now()];
  await sleep(seconds * 1000);
  return (100 * (cpuTime(pid) - before)) / (performance.now() - start);
}

export function residentMegabytes(pid, field = 'VmRSS') {
  return (new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] * 1024) / 1e6;
}

export const descriptors = (pid) => readdirSync(`/proc/${pid}/fd`).length;

export function inotifyWatches(pid) {
  const isInotify = (fd) => readlinkSync(`/proc/${pid}/fd/${fd}`) === 'anon_inode:inotify';
  const lines = (fd) => readFileSync(`/proc/${pid}/fdinfo/${fd}`, 'utf8').match(/^inotify /gm) ?? [];
  return readdirSync(`/proc/${pid}/fd`).filter(isInotify).flatMap(lines).length;
}

/** Resolves once it has been nearly idle for three seconds on end. */
export async function settled(pid, idlePercent = 15) {
  for (let quiet = 0; quiet < 3;) quiet = (await cpuShare(pid, 1)) < idlePercent ? quiet + 1 : 0;
}
