import { resolve } from 'node:path';
import { everyPoll } from '../poll-timer.ts';
import { KnownFiles } from '../known.ts';
import { type Looks, poll } from '../poll.ts';
import type { FileChange, FileInfo, Watch } from '../source.ts';
import { Throttle } from '../throttle.ts';
import { chokidar } from './chokidar.ts';
import { statFile, statPath } from './files.ts';
import { inotify } from './inotify.ts';
import { networkFileSystem } from './network.ts';
import { catchUp } from './walk.ts';

/** A process that was stopped for this long may have overflowed its queue of notifications. */
const LONG_PAUSE = 10_000;

const LIMITS = new Map([
  ['ENOSPC', 'the limit on inotify watches is reached (fs.inotify.max_user_watches)'],
  ['EMFILE', 'the limit on inotify instances or open files is reached (fs.inotify.max_user_instances)'],
]);

interface Root {
  path: string;
  /** Which folder is at the path: `undefined` before the first look, and empty while there is none. */
  identity?: string;
  stop?: () => void;
}

/** Watches by notifications where it can, and otherwise polls. */
export class LocalWatch implements Watch {
  pollingBecause: string | undefined;

  readonly #roots: Root[];
  readonly #known: KnownFiles;
  readonly #onChange: (changes: FileChange[]) => void;
  readonly #inUse: (() => readonly string[]) | undefined;
  readonly #stopChecking = everyPoll(() => this.#checkRoots());
  readonly #firstCheck = setImmediate(() => this.#checkRoots());
  /** In a flood, one stat of each file at the end costs far less than one for each notification. */
  readonly #written = new Set<string>();
  readonly #writes = new Throttle(async () => this.#lookAtWritten());
  #checkedAt = Date.now();
  #stopPolling: (() => void) | undefined;

  constructor(
    folders: readonly string[],
    known: readonly FileInfo[],
    onChange: (changes: FileChange[]) => void,
    inUse?: () => readonly string[],
  ) {
    this.#roots = folders.map((folder) => ({ path: resolve(folder) }));
    this.#known = new KnownFiles(known, onChange);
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
    this.#writes.stop();
    for (const root of this.#roots) root.stop?.();
    this.#known.silence();
    this.#stopPolling?.();
  }

  /** Nothing announces that a folder above a root was moved or relinked, and a stat is cheaper than watching the home. */
  #checkRoots(): void {
    const notifier = process.platform === 'linux' ? inotify : chokidar;
    const listener = { onWrite: this.#noteWrite.bind(this), onError: this.#failed.bind(this) };
    const wasPaused = Date.now() - this.#checkedAt > LONG_PAUSE;
    this.#checkedAt = Date.now();
    for (const root of this.#roots) {
      const stats = statPath(root.path);
      const identity = stats?.isDirectory() ? `${stats.dev}:${stats.ino}` : '';
      if (identity === root.identity && !wasPaused) continue;
      root.identity = identity;
      root.stop?.();
      root.stop = identity ? notifier(root.path, this.#known, listener) : undefined;
      if (!identity) this.#known.replace(root.path, []);
      // It went while the notifier started, and may be back before the next check.
      else if (!statPath(root.path)) root.identity = '';
    }
  }

  #noteWrite(path: string): void {
    this.#written.add(path);
    this.#writes.request();
  }

  #lookAtWritten(): void {
    const paths = [...this.#written];
    this.#written.clear();
    this.#known.update(paths.map((path) => ({ path, file: statFile(path) })));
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
    const looks: Looks = {
      glance: async (paths, known) => known.update(paths.map((path) => ({ path, file: statFile(path) }))),
      search: async (known) => {
        for (const root of this.#roots) await catchUp(root.path, known);
      },
    };
    this.#stopPolling = poll(this.#known.all(), this.#onChange, looks, this.#inUse);
  }
}
