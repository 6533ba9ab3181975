import { posix } from 'node:path';

/** A path as seen from `folder`. One below `~` keeps its tilde, and with no folder a relative one stays relative. */
export function resolvePath(path: string, folder: string | undefined): string {
  const joined = folder === undefined || isAnchored(path) ? path : `${folder}/${path}`;
  // Nearly every path is already in its shortest form, and normalising costs more than the rest of a read.
  return /(^|\/)\.\.?(\/|$)|\/\/|\/$/.test(joined) ? posix.normalize(joined).replace(/(?<=.)\/$/, '') : joined;
}

/** Whether a path means the same in every folder. */
export function isAnchored(path: string): boolean {
  return path.startsWith('/') || path === '~' || path.startsWith('~/');
}

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  if (folder === '.') return !isAnchored(path);
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');
}
