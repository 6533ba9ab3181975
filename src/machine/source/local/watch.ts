import { readFileSync, watch, type FSWatcher } from 'node:fs';
import { type } from 'node:os';
import { basename } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { log } from '../../log.ts';
import { everyPoll } from '../poll-timer.ts';
import type { Watch } from '../source.ts';
import type { Disk, FolderInfo } from '../walk.ts';
import { WatchedTree, type WatchRequest } from '../watched-tree.ts';
import { DeferredWrites } from './deferred.ts';
import { pathResolver, stallingMounts } from './mounts.ts';

/** A sweep begins this often, whether or not anything was announced. One over many paths takes longer, and is let finish. */
const POLLS_PER_SWEEP = { notified: 8, polled: 5 };
/** While notifications flow, a poll checks at most this many, which keeps idle CPU flat. A folder shows every new file in it. */
const MAX_SWEPT_PER_POLL = { folders: 100, files: 25 };
const MAX_LINKS_SUBSCRIBED = 200;
/** After a sleep or a stop of this long, anything may have happened. */
const LONG_PAUSE_MS = 10_000;

const LIMITS = new Map([
  ['ENOSPC', 'the limit on inotify watches is reached (fs.inotify.max_user_watches)'],
  ['EMFILE', 'the limit on inotify instances or open files is reached (fs.inotify.max_user_instances)'],
]);

export type DiskOpener = (beforeListing?: (folder: FolderInfo) => void) => Disk;

/**
 * Notifications only say where to check first. Behind them a sweep checks every path in turn, so the list heals
 * however they were lost, and the same sweep at full pace is the polling where there are none.
 */
export class LocalWatch implements Watch {
  readonly #request: WatchRequest;
  readonly #tree: WatchedTree;
  /** inotify needs a watch for each folder, where one of FSEvents covers a tree. */
  readonly #hasInotify = type() === 'Linux';
  readonly #overflowAt = this.#hasInotify ? inotifyQueueSize() / 2 : Infinity;
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #subscribedInodes = new Map<string, string>();
  readonly #toCheck = new Set<string>();
  readonly #toWalk = new Set<string>();
  readonly #deferred = new DeferredWrites();
  readonly #sweeps = [
    new Sweep(() => [...this.#tree.folders(), ...this.#tree.links()], MAX_SWEPT_PER_POLL.folders),
    new Sweep(() => this.#request.list.all().map(({ path }) => path), MAX_SWEPT_PER_POLL.files),
  ];
  readonly #stopPolling = everyPoll(() => this.#poll());
  #phase: 'waiting' | 'working' | 'stopped' = 'waiting';
  #working: Promise<void> | undefined;
  #limitReached: string | undefined;
  #stallingMount: string | undefined;
  #notificationsSincePoll = 0;
  #polls = 0;
  #polledAt = Date.now();

  constructor(openDisk: DiskOpener, request: WatchRequest) {
    this.#request = request;
    const disk = openDisk(({ path, isLink }) => {
      if (this.#hasInotify || isLink || this.#tree.roots.includes(path)) this.#subscribe(path);
    });
    this.#tree = new WatchedTree(disk, request, Date.now);
    this.#findStallingMount();
    this.#schedule(this.#toWalk, this.#tree.roots);
  }

  get pollingBecause(): string | undefined {
    return this.#limitReached ?? this.#stallingMount;
  }

  async flush(): Promise<void> {
    const paths = this.#deferred.release();
    if (paths.length === 0) return;
    this.#schedule(this.#toCheck, paths);
    await this.#working;
  }

  stop(): void {
    this.#phase = 'stopped';
    this.#stopPolling();
    this.#tree.stop();
    this.#deferred.release();
    this.#unsubscribe(() => true);
  }

  #subscribe(path: string): void {
    if (this.#phase === 'stopped' || this.#limitReached) return;
    // A watch follows an inode, and another may be at the path by now. The old one closes last, so nothing falls between.
    const old = this.#watchers.get(path);
    try {
      const watcher = watch(path, { recursive: !this.#hasInotify }, (event, name) => this.#notified(path, event, name));
      this.#watchers.set(
        path,
        watcher.on('error', () => watcher.close()),
      );
    } catch (error) {
      this.#watchers.delete(path);
      this.#limitReached = LIMITS.get((error as NodeJS.ErrnoException).code ?? '');
      if (this.#limitReached) this.#unsubscribe(() => true);
    }
    old?.close();
  }

  /** No watched folder announces the writes to a file that is itself a root, or that a symlink leads to. */
  #subscribeToFiles(paths: readonly string[]): void {
    for (const path of paths) {
      const inode = this.#request.list.get(path)?.inode;
      if (inode === undefined || (inode === this.#subscribedInodes.get(path) && this.#watchers.has(path))) continue;
      this.#subscribedInodes.set(path, inode);
      if (pathResolver()(path).mount === undefined) this.#subscribe(path);
    }
  }

  #unsubscribe(isUnwanted: (path: string) => boolean): void {
    for (const [path, watcher] of this.#watchers) {
      if (!isUnwanted(path)) continue;
      watcher.close();
      this.#watchers.delete(path);
    }
  }

  #notified(watched: string, event: string, name: string | null): void {
    this.#notificationsSincePoll++;
    if (event === 'change' && this.#defer(`${watched}/${name}`)) return;
    // The file has gone, and the next at its path may get the same inode number.
    if (event === 'rename') this.#subscribedInodes.delete(watched);
    const paths = name === null ? [] : [`${watched}/${name}`];
    // What happens to the watched path itself comes under its own name, or under none.
    if (name === null || name === basename(watched) || !this.#tree.hasFolder(watched)) paths.push(watched);
    // FSEvents may announce only the deepest of several new folders.
    if (event === 'rename' && name?.includes('/')) paths.push(this.#firstUnknown(watched, name));
    this.#schedule(this.#toCheck, paths);
  }

  #defer(path: string): boolean {
    const { mayWaitUnless, list } = this.#request;
    const urgent = mayWaitUnless?.(path);
    return urgent !== undefined && this.#deferred.defer(path, urgent, () => list.get(path)?.size ?? 0);
  }

  #firstUnknown(root: string, relative: string): string {
    let path = root;
    for (const name of relative.split('/')) if (this.#tree.hasFolder(path)) path += `/${name}`;
    return path;
  }

  #poll(): void {
    const tree = this.#tree;
    // Node does not pass on inotify's overflow event. But a queue that overflowed was full, and has just been delivered.
    if (this.#notificationsSincePoll >= this.#overflowAt || Date.now() - this.#polledAt > LONG_PAUSE_MS) {
      log('walking every watched folder', { notifications: this.#notificationsSincePoll });
      this.#schedule(this.#toWalk, tree.roots);
    }
    [this.#notificationsSincePoll, this.#polledAt] = [0, Date.now()];

    const isPolled = this.pollingBecause !== undefined;
    const isNewSweep = this.#polls++ % POLLS_PER_SWEEP[isPolled ? 'polled' : 'notified'] === 0;
    if (isNewSweep) this.#beginSweep();
    // macOS announces an append only once its writer closes the file, which some agents never do.
    if (isNewSweep || isPolled || process.platform === 'darwin') this.#schedule(this.#toCheck, tree.likelyFiles());
    for (const sweep of this.#sweeps) this.#schedule(this.#toCheck, sweep.next(isPolled));
    // Nothing announces that a root has appeared, or that a folder above it was moved.
    this.#schedule(this.#toCheck, isNewSweep ? tree.roots : tree.roots.filter((root) => !tree.hasFolder(root)));
  }

  #beginSweep(): void {
    const { list } = this.#request;
    // In mid-walk, folders are subscribed to that the tree does not have yet.
    if (this.#phase === 'waiting') this.#unsubscribe((path) => !this.#tree.hasFolder(path) && !list.get(path));
    this.#subscribeToFiles(this.#tree.links().slice(0, MAX_LINKS_SUBSCRIBED));
    this.#findStallingMount();
    this.#schedule(this.#toWalk, this.#tree.unsettled());
    for (const sweep of this.#sweeps) sweep.beginIfDone();
  }

  /** Such a mount announces no write made from elsewhere, and asking it for a watch could block. */
  #findStallingMount(): void {
    const mounts = stallingMounts();
    const resolve = pathResolver(mounts);
    const paths = mounts.size > 0 ? [...this.#tree.roots, ...this.#tree.links()] : [];
    const path = paths.find((each) => resolve(each).mount !== undefined && !this.#request.list.unreadable.has(each));
    this.#stallingMount = path && `${path} is on ${mounts.get(resolve(path).mount ?? '')}`;
  }

  #schedule(queue: Set<string>, paths: readonly string[]): void {
    for (const path of paths) queue.add(path);
    if (this.#phase !== 'waiting' || queue.size === 0) return;
    this.#phase = 'working';
    // What else is announced in this turn of the event loop joins the same batch.
    this.#working = nextTurn().then(() => this.#work());
  }

  async #work(): Promise<void> {
    while (this.#phase === 'working' && this.#toWalk.size + this.#toCheck.size > 0) {
      const isWalk = this.#toWalk.size > 0;
      const queue = isWalk ? this.#toWalk : this.#toCheck;
      const paths = [...queue];
      queue.clear();
      await (isWalk ? this.#tree.walk(paths) : this.#tree.check(paths));
      this.#subscribeToFiles(this.#tree.roots);
    }
    if (this.#phase === 'working') this.#phase = 'waiting';
  }
}

/** Hands out paths a few at a time. */
class Sweep {
  readonly #listPaths: () => string[];
  readonly #mostPerPoll: number;
  #paths: string[] = [];
  #at = 0;

  constructor(listPaths: () => string[], mostPerPoll: number) {
    this.#listPaths = listPaths;
    this.#mostPerPoll = mostPerPoll;
  }

  beginIfDone(): void {
    // In order, so that each path's turn comes about as late in every sweep.
    if (this.#at >= this.#paths.length) [this.#paths, this.#at] = [this.#listPaths().sort(), 0];
  }

  /** Where there are no notifications, a sweep must end in time however many paths it has. */
  next(isPolled: boolean): string[] {
    const count = Math.max(this.#mostPerPoll, isPolled ? Math.ceil(this.#paths.length / POLLS_PER_SWEEP.polled) : 0);
    return this.#paths.slice(this.#at, (this.#at += count));
  }
}

function inotifyQueueSize(): number {
  try {
    return Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  } catch {
    return 16_384;
  }
}
