import type { Stats } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FileInfo } from '../source.ts';
import { fileInfo, listFolder, statPath } from './files.ts';

const FILES_PER_TURN = 1000;

interface Folder {
  path: string;
  stats: Stats;
  parent?: Folder;
}

export async function walkFolder(root: string): Promise<FileInfo[] | undefined> {
  const rootStats = statPath(root);
  if (!rootStats?.isDirectory()) return undefined;

  const files: FileInfo[] = [];
  const folders: Folder[] = [{ path: root, stats: rootStats, parent: folderAbove(root) }];
  for (let folder = folders.pop(); folder; folder = folders.pop()) {
    const prefix = folder.path.endsWith('/') ? folder.path : `${folder.path}/`;
    for (const name of listFolder(folder.path) ?? []) {
      const path = prefix + name;
      const stats = statPath(path);
      if (stats?.isFile()) {
        // Keys get their turn during a long walk.
        if (files.push(fileInfo(path, stats)) % FILES_PER_TURN === 0) await nextTurn();
      } else if (stats?.isDirectory() && !isLoop(stats, folder)) {
        folders.push({ path, stats, parent: folder });
      }
    }
  }
  return files;
}

/** A symlink to a folder above the root is a loop too, and following it would walk the whole home. */
function folderAbove(child: string): Folder | undefined {
  const path = dirname(child);
  const stats = path === child ? undefined : statPath(path);
  return stats && { path, stats, parent: folderAbove(path) };
}

function isLoop(stats: Stats, ancestor: Folder | undefined): boolean {
  if (!ancestor) return false;
  return (ancestor.stats.ino === stats.ino && ancestor.stats.dev === stats.dev) || isLoop(stats, ancestor.parent);
}
