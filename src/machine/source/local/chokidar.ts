import { changedBelow, leadsUpward, type Notifier } from './walk.ts';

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
