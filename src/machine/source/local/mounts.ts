import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { parentOf } from '../file-list.ts';
import { parseStallingMounts } from '../mounts.ts';

/** Linux's table is a read away. macOS gives it only to a program, which costs too much to start often. */
const TABLE_LIFETIME_MS = { proc: 250, program: 120_000 };
const MAX_LINKS = 40;
const PATH_MAX = 4096;

let table: { text: string; mounts: Map<string, string>; readAt: number; lifetime: number } | undefined;

/** This machine's mounts that can stall: the type of each, by path. */
export function stallingMounts(): ReadonlyMap<string, string> {
  // Every command starts here, and `performance` takes a millisecond to load. The clock may be set either way.
  if (table && Math.abs(Date.now() - table.readAt) < table.lifetime) return table.mounts;
  let [text, lifetime] = ['', TABLE_LIFETIME_MS.proc];
  try {
    text = readFileSync('/proc/self/mounts', 'utf8');
  } catch (error) {
    // With no descriptor to spare, the last table is the best that there is.
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') return table?.mounts ?? new Map();
    const { spawnSync } = process.getBuiltinModule('node:child_process');
    text = spawnSync('/sbin/mount', { encoding: 'utf8', timeout: 1000 }).stdout ?? '';
    lifetime = TABLE_LIFETIME_MS.program;
  }
  const mounts = text === table?.text ? table.mounts : parseStallingMounts(text);
  table = { text, mounts, readAt: Date.now(), lifetime };
  return mounts;
}

/** Where a path leads: to its real path, or else into a mount that can stall, where resolving it stopped. */
export type Destination = { real: string; mount?: undefined } | { mount: string };

/** Resolves absolute paths a name at a time, so that it never touches a mount that can stall. It remembers, so use one for a batch. */
export function pathResolver(mounts = stallingMounts()): (path: string) => Destination {
  const resolved = new Map<string, Destination>();

  function resolve(path: string, linksLeft = MAX_LINKS): Destination {
    if (path === '') return { real: '' };
    const destination = resolved.get(path) ?? step(resolve(parentOf(path), linksLeft), path, linksLeft);
    resolved.set(path, destination);
    return destination;
  }

  function step(parent: Destination, path: string, linksLeft: number): Destination {
    const name = path.slice(path.lastIndexOf('/') + 1);
    if (parent.mount !== undefined || name === '' || name === '.') return parent;
    if (name === '..') return { real: parentOf(parent.real) };
    const real = `${parent.real}/${name}`;
    if (mounts.has(real)) return { mount: real };
    const target = linksLeft > 0 ? linkTarget(real) : undefined;
    if (target === undefined) return { real };
    return resolve(target.startsWith('/') ? target : `${parent.real}/${target}`, linksLeft - 1);
  }

  // Of all that is read in /proc, only `exe` leads out of it. A call on a path longer than PATH_MAX fails at once.
  const isSafe = (path: string): boolean =>
    (path.startsWith('/proc/') && !path.endsWith('/exe')) || path.length > PATH_MAX;
  return (path) => (mounts.size === 0 || isSafe(path) ? { real: path } : resolve(path));
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}
