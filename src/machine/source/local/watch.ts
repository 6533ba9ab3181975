import { resolve } from 'node:path';
import { everyPoll } from '../poll-timer.ts';
import type { FileList } from '../file-list.ts';
import { poll, type Poller, type Report } from '../poll.ts';
import type { FileChange, Watch } from '../source.ts';
import { networkFileSystem, statFile, statPath } from './files.ts';
import { chokidar, inotify } from './notifiers.ts';
import { changedBelow } from './walk.ts';

/** A process that was stopped for this long may have overflowed its queue of notifications. */
const LONG_PAUSE_MS = 10_000;

const LIMITS = new Map([
  ['ENOSPC', 'the limit on inotify watches is reached (fs.inotify.max_user_watches)'],
  ['EMFILE', 'the limit on inotify instances or open files is reached (fs.inotify.max_user_instances)'],
]);

interface WatchedRoot {
  path: string;
  /** Which folder is at the path: `undefined` before the first check, and empty while there is none. */
  identity?: string;
  stop?: () => void;
}

/** Watches by notifications where it can, and otherwise polls. */
export class LocalWatch implements Watch {
  pollingBecause: string | undefined;

  readonly #roots: WatchedRoot[];
  readonly #list: FileList;
  readonly #onChange: Report;
  readonly #inUse: (() => readonly string[]) | undefined;
  readonly #stopChecking = everyPoll(() => this.#checkRoots());
  readonly #firstCheck = setImmediate(() => this.#checkRoots());
  /** In a flood, one stat of each file at the end costs far less than one for each notification. */
  readonly #pending = new Set<string>();
  #isNotified = true;
  #checkedAt = Date.now();
  #stopPolling: (() => void) | undefined;

  constructor(folders: readonly string[], list: FileList, onChange: Report, inUse?: () => readonly string[]) {
    this.#roots = folders.map((folder) => ({ path: resolve(folder) }));
    this.#list = list;
    this.#onChange = onChange;
    this.#inUse = inUse;
    for (const folder of folders) {
      const kind = networkFileSystem(folder);
      if (kind) this.#pollInstead(`${folder} is on ${kind}`);
    }
    // macOS announces an append only once its writer closes the file, which some agents never do.
    if (process.platform !== 'linux' && !this.pollingBecause) this.#startPolling();
  }

  stop(): void {
    clearImmediate(this.#firstCheck);
    this.#stopChecking();
    this.#isNotified = false;
    for (const root of this.#roots) root.stop?.();
    this.#stopPolling?.();
  }

  /** Nothing announces that a folder above a root was moved or relinked, and a stat is cheaper than watching the home. */
  #checkRoots(): void {
    const notifier = process.platform === 'linux' ? inotify : chokidar;
    const listener = { list: this.#list, recheck: this.#recheck.bind(this), onError: this.#failed.bind(this) };
    const wasPaused = Date.now() - this.#checkedAt > LONG_PAUSE_MS;
    this.#checkedAt = Date.now();
    for (const root of this.#roots) {
      const stats = statPath(root.path);
      const identity = stats?.isDirectory() ? `${stats.dev}:${stats.ino}` : '';
      if (identity === root.identity && !wasPaused) continue;
      root.identity = identity;
      root.stop?.();
      root.stop = identity ? notifier(root.path, listener) : undefined;
      if (!identity) this.#recheck(this.#list.below(root.path).map(({ path }) => path));
      // It went while the notifier started, and may be back before the next check.
      else if (!statPath(root.path)) root.identity = '';
    }
  }

  #recheck(paths: readonly string[]): void {
    if (this.#pending.size === 0) setImmediate(() => this.#reportPending());
    for (const path of paths) this.#pending.add(path);
  }

  #reportPending(): void {
    const changes = this.#isNotified ? this.#stat([...this.#pending]) : [];
    this.#pending.clear();
    if (changes.length > 0) this.#onChange(changes);
  }

  #stat(paths: readonly string[]): FileChange[] {
    return this.#list.update(paths.map((path) => ({ path, file: statFile(path) })));
  }

  #failed({ code = '' }: NodeJS.ErrnoException): void {
    const limit = LIMITS.get(code);
    // It may come while a notifier is starting, before there is a way to stop it.
    if (limit) queueMicrotask(() => this.#pollInstead(limit));
  }

  #pollInstead(reason: string): void {
    if (this.pollingBecause) return;
    this.stop();
    this.pollingBecause = reason;
    this.#startPolling();
  }

  #startPolling(): void {
    const poller: Poller = {
      check: async (paths, report) => report(this.#stat(paths)),
      search: async (report) => {
        for (const root of this.#roots) report(this.#stat(await changedBelow(root.path, this.#list)));
      },
    };
    this.#stopPolling = poll(this.#list, this.#onChange, poller, this.#inUse);
  }
}
