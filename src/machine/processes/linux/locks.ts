import { basename } from 'node:path/posix';
import type { FileInfo, Source } from '../../source/source.ts';
import { descriptors, readTexts } from './files.ts';

/** A held lock: `1: FLOCK  ADVISORY  WRITE 412 fe:00:9931 0 EOF`. A process that waits for it has `->` after the colon. */
const HELD = /\b\d+: (?:FLOCK|POSIX) +\S+ +\S+ +(\d+) +\w+:\w+:(\d+) /g;
const MAX_READ_BYTES = 1024 * 1024;

interface LockHolder {
  pid: number;
  /** The descriptor through which it holds the lock, unless it forbids inspection. */
  fd?: string;
}

/** Finds who holds locks, from the kernel's own lists. */
export class Locks {
  readonly #source: Source;
  /** By path. */
  #holders = new Map<string, LockHolder>();

  constructor(source: Source) {
    this.#source = source;
  }

  async holders(
    files: readonly FileInfo[],
    isOurs: (pid: number) => boolean,
  ): Promise<(number | undefined)[] | undefined> {
    const holders = await this.#stillHeld(files);
    const others = files.filter(({ path }) => !holders.has(path));
    if (others.length > 0) {
      const [list] = await readTexts(this.#source, ['/proc/locks'], MAX_READ_BYTES);
      if (list === undefined) return undefined;
      for (const [path, holder] of await this.#confirm(others, held(list), isOurs)) holders.set(path, holder);
    }
    this.#holders = holders;
    return files.map(({ path }) => holders.get(path)?.pid);
  }

  /** Reading `/proc/locks` takes some 10 ms, while a descriptor's own list comes at once. */
  async #stillHeld(files: readonly FileInfo[]): Promise<Map<string, LockHolder>> {
    const known = files.flatMap((file) => {
      const holder = this.#holders.get(file.path);
      return holder?.fd === undefined ? [] : [{ file, holder }];
    });
    const paths = known.map(({ holder }) => `/proc/${holder.pid}/fdinfo/${holder.fd}`);
    const lists = await readTexts(this.#source, paths);
    const still = known.filter(({ file }, index) => held(lists[index] ?? '').some(({ inode }) => inode === file.inode));
    return new Map(still.map(({ file, holder }) => [file.path, holder]));
  }

  /**
   * On overlayfs and btrfs a lock's device is not the one that `stat` gives, so only inodes can be compared. Another
   * file system may use the same number, so the holder must also have a file of that name open.
   */
  async #confirm(
    files: readonly FileInfo[],
    locks: readonly HeldLock[],
    isOurs: (pid: number) => boolean,
  ): Promise<Map<string, LockHolder>> {
    const claims = files.flatMap(({ path, inode }) =>
      locks.filter((lock) => lock.inode === inode).map(({ pid }) => ({ path, pid })),
    );
    const pids = [...new Set(claims.map(({ pid }) => pid))];
    const opened = await descriptors(this.#source, pids);
    const holders = new Map<string, LockHolder>();
    for (const { path, pid } of claims) {
      const open = opened[pids.indexOf(pid)];
      const [fd] = [...(open ?? [])].find(([, target]) => basename(target) === basename(path)) ?? [];
      if (open ? fd !== undefined : isOurs(pid)) holders.set(path, { pid, fd });
    }
    return holders;
  }
}

interface HeldLock {
  pid: number;
  inode: string | undefined;
}

function held(list: string): HeldLock[] {
  return [...list.matchAll(HELD)].map(([, pid, inode]) => ({ pid: Number(pid), inode }));
}
