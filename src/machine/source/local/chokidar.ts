import { statFile } from './files.ts';
import type { Notifier } from './notifier.ts';
import { catchUp, leadsUpward } from './walk.ts';

/** On macOS one watch covers a whole tree, and chokidar makes up for the events that it merges or drops. */
export const chokidar: Notifier = (root, known, { onError }) => {
  const started = import('chokidar').then(({ watch }) =>
    watch(root, {
      atomic: false,
      ignoreInitial: true,
      ignored: (path, stats) => stats !== undefined && !stats.isFile() && leadsUpward(path),
    })
      .on('all', (_event, path) => known.update([{ path, file: statFile(path) }]))
      .on('error', (error) => onError(error as NodeJS.ErrnoException))
      .on('ready', () => void catchUp(root, known)),
  );
  return () => void started.then((watcher) => watcher.close());
};
