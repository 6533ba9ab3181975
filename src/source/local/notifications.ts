import type { Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FSWatcher } from 'chokidar';
import { isBelow, type KnownFiles } from '../known.ts';
import { fileInfo, statFile } from './files.ts';
import { walkFolder } from './walk.ts';

/** About how fast chokidar takes in files. */
const FILES_PER_MS = 8;

/** Keeps `known` up to date with one existing folder, at any depth, from the system's notifications. */
export class Notifications {
  readonly #root: string;
  readonly #known: KnownFiles;
  /** The folders that chokidar has yet to be given, with how many files each holds. */
  readonly #postponed = new Map<string, number>();
  /** The files being appended to. chokidar's own handling of a write costs three times ours, so it skips them. */
  readonly #growing = new Set<string>();
  #watcher: FSWatcher | undefined;
  #isStopped = false;

  constructor(root: string, known: KnownFiles) {
    this.#root = root;
    this.#known = known;
  }

  async start(onError: (error: NodeJS.ErrnoException) => void): Promise<void> {
    const { watch } = await import('chokidar');
    if (this.#isStopped) return;
    // Only inotify needs a watch a folder. Elsewhere one watch covers the tree, and chokidar paces its own scan.
    if (process.platform === 'linux') this.#postponeFolders();

    const watcher = watch(this.#root, {
      atomic: false,
      ignorePermissionErrors: true,
      ignored: (path, stats) => this.#isIgnored(path, stats),
    });
    this.#watcher = watcher;
    watcher.on('error', (error) => onError(error as NodeJS.ErrnoException));
    watcher.on('raw', (event, name, details) => this.#notified(event, name, details as { watchedPath: string }));
    watcher.on('all', (event, path) => {
      if (event === 'unlinkDir') void catchUp(path, this.#known);
      else if (event !== 'addDir') this.#look(path);
    });
    await new Promise<void>((resolve) => watcher.once('ready', resolve));

    for (const [folder, files] of this.#postponed) {
      if (this.#isStopped) return;
      this.#postponed.delete(folder);
      watcher.add(folder);
      await sleep(files / FILES_PER_MS);
    }
    if (!this.#isStopped) await catchUp(this.#root, this.#known);
  }

  stop(): void {
    this.#isStopped = true;
    void this.#watcher?.close();
  }

  /** Given 20,000 files at once, chokidar holds up keys for half a second and takes 90 MB. */
  #postponeFolders(): void {
    for (const folder of this.#known.newestFirst(this.#root).map(dirname)) {
      if (folder !== this.#root) this.#postponed.set(folder, (this.#postponed.get(folder) ?? 0) + 1);
    }
  }

  #isIgnored(path: string, stats: Stats | undefined): boolean {
    if (stats?.isFile()) return this.#known.matches({ path, file: fileInfo(path, stats) });
    return this.#growing.has(path) || this.#postponed.has(path);
  }

  #notified(event: string, name: string | null, { watchedPath }: { watchedPath: string }): void {
    const path = join(watchedPath, name ?? '');
    if (this.#look(path) && event === 'change') this.#growing.add(path);
    else this.#growing.delete(path);
  }

  /** Says whether a watched file is there. */
  #look(path: string): boolean {
    if (!isBelow(this.#root, path)) return false;
    const file = statFile(path);
    this.#known.update([{ path, file }]);
    return file !== undefined;
  }
}

/** Reports whatever has changed below `folder` unannounced. */
export async function catchUp(folder: string, known: KnownFiles): Promise<void> {
  const differences = known.differences(folder, await walkFolder(folder));
  // A notification that came during the walk is newer than what the walk saw.
  known.update(differences.map(({ path }) => ({ path, file: statFile(path) })));
}
