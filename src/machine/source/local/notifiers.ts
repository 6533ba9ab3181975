import { watch, type FSWatcher } from 'node:fs';
import { basename } from 'node:path';
import { isBelow } from '../file-list.ts';
import { readLink, statFile, statPath } from './files.ts';
import { changedBelow, leadsUpward, type Notifier } from './walk.ts';

/**
 * Linux needs a watch for each folder. chokidar would set them too, but on 20,000 files it takes two seconds and 90 MB
 * to start, and four times the CPU for each append.
 */
export const inotify: Notifier = (root, { list, recheck, onError }) => {
  const watchers = new Map<string, FSWatcher>();
  let isStopped = false;

  function subscribe(path: string): void {
    if (isStopped) return;
    watchers.get(path)?.close();
    try {
      const watcher = watch(path, (event, name) => notified(path, event, name));
      watchers.set(path, watcher.on('error', onError));
    } catch (error) {
      onError(error as NodeJS.ErrnoException);
    }
  }

  function notified(watched: string, event: string, name: string | null): void {
    const path = `${watched}/${name}`;
    if (event === 'change' && list.get(path)) return recheck([path]);
    // What happens to the watched path itself comes under its own name.
    renew(name === null || name === basename(watched) || list.get(watched) ? watched : path);
  }

  /** A watch follows an inode, so whatever was at or below the path may now be somewhere else. */
  function renew(path: string): void {
    const wasWatched = watchers.has(path);
    if (wasWatched) unsubscribe(path);
    if (statFile(path) && readLink(path)) subscribe(path);
    if (wasWatched || statPath(path)?.isDirectory()) void changedBelow(path, list, subscribe).then(recheck);
    recheck([path]);
  }

  function unsubscribe(top: string): void {
    for (const [path, watcher] of watchers) {
      if (path !== top && !isBelow(top, path)) continue;
      watcher.close();
      watchers.delete(path);
    }
  }

  renew(root);
  return () => {
    isStopped = true;
    unsubscribe(root);
  };
};

/** On macOS one watch covers a whole tree, and chokidar makes up for the events that it merges or drops. */
export const chokidar: Notifier = (root, { list, recheck, onError }) => {
  const started = import('chokidar').then(({ watch }) =>
    watch(root, {
      atomic: false,
      ignoreInitial: true,
      ignored: (path, stats) => stats !== undefined && !stats.isFile() && leadsUpward(path),
    })
      .on('all', (_event, path) => recheck([path]))
      .on('error', (error) => onError(error as NodeJS.ErrnoException))
      .on('ready', () => void changedBelow(root, list).then(recheck)),
  );
  return () => void started.then((watcher) => watcher.close());
};
