import type { Stats } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FileList } from '../file-list.ts';
import type { FileInfo } from '../source.ts';
import { fileInfo, folderEntries, statPath } from './files.ts';

const FILES_PER_TURN = 500;

interface WalkedFolder {
  path: string;
  stats: Stats;
  parent?: WalkedFolder;
}

/** Told of each folder before it is listed, and of each symlinked file: the paths that need a watch of their own. */
type Visitor = (path: string) => void;

export async function walkFolder(root: string, visit?: Visitor): Promise<FileInfo[] | undefined> {
  const rootStats = statPath(root);
  const above = rootStats && folderAbove(root);
  if (!rootStats?.isDirectory() || isLoop(rootStats, above)) return undefined;

  const files: FileInfo[] = [];
  const folders: WalkedFolder[] = [{ path: root, stats: rootStats, parent: above }];
  for (let folder = folders.pop(); folder; folder = folders.pop()) {
    visit?.(folder.path);
    const prefix = folder.path.endsWith('/') ? folder.path : `${folder.path}/`;
    for (const entry of folderEntries(folder.path)) {
      const path = prefix + entry.name;
      const stats = statPath(path);
      if (stats?.isDirectory() && !isLoop(stats, folder)) folders.push({ path, stats, parent: folder });
      if (!stats?.isFile()) continue;
      if (entry.isSymbolicLink()) visit?.(path);
      // The calls are synchronous, so a long walk pauses to let key presses through.
      if (files.push(fileInfo(path, stats)) % FILES_PER_TURN === 0) await nextTurn();
    }
  }
  return files;
}

/** Keeps the list current with one existing folder, at any depth, until the returned function is called. */
export type Notifier = (root: string, listener: NotifierListener) => () => void;

interface NotifierListener {
  list: FileList;
  /** These files may have changed. */
  recheck: (paths: readonly string[]) => void;
  onError: (error: NodeJS.ErrnoException) => void;
}

/** The files below `folder` that differ from the list. A notification during the walk is newer, so stat them again. */
export async function changedBelow(folder: string, list: FileList, visit?: Visitor): Promise<string[]> {
  return list.differences(folder, await walkFolder(folder, visit)).map(({ path }) => path);
}

/** Whether a path is one of its own ancestors. */
export function leadsUpward(path: string): boolean {
  const stats = statPath(path);
  return stats !== undefined && isLoop(stats, folderAbove(path));
}

/** A symlink to a folder above the root is a loop too, and following it would walk the whole home. */
function folderAbove(child: string): WalkedFolder | undefined {
  const path = dirname(child);
  const stats = path === child ? undefined : statPath(path);
  return stats && { path, stats, parent: folderAbove(path) };
}

function isLoop(stats: Stats, ancestor: WalkedFolder | undefined): boolean {
  if (!ancestor) return false;
  return (ancestor.stats.ino === stats.ino && ancestor.stats.dev === stats.dev) || isLoop(stats, ancestor.parent);
}
