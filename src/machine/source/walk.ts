import { parentOf, type FileInfo } from './file-list.ts';

export interface FolderInfo {
  path: string;
  /** Its device and inode: the same by every path that leads to it. */
  id: string;
  /** Differs once a name in it or its permissions have changed, or it has been made again. */
  version: string;
  changedAt: number;
  /** Why it cannot be listed. */
  problem?: string;
  /** Set where the path itself is known to be a symlink. */
  isLink?: boolean;
}

export type PathInfo = FileInfo | FolderInfo;

/** What lies at and below one path. */
export interface Tree {
  files: FileInfo[];
  /** Each comes after the one that holds it. */
  folders: FolderInfo[];
  /** The symlinks below the path. */
  links: string[];
  /** Whether any of them leads to a folder, once they have been followed. */
  hasFolderLinks?: boolean;
}

/** The two calls that walking and watching are built on, here and on a remote host. */
export interface Disk {
  /** What each path leads to. Anything but a regular file or a folder gives `undefined`. */
  inspect(paths: readonly string[]): Promise<(PathInfo | undefined)[]>;
  /** The tree at each path, which may itself be a symlink. Those below it are listed and not followed. */
  scan(paths: readonly string[]): Promise<Tree[]>;
}

export function isFolder(info: PathInfo | undefined): info is FolderInfo {
  return info !== undefined && 'id' in info;
}

/** What stands for a path on a mount that does not answer, whatever it really is. */
export function stalledFolder(path: string): FolderInfo {
  return { path, id: path, version: 'stalled', changedAt: 0, problem: 'its mount does not answer' };
}

/** What stands for a path below a folder that may not be entered, whether or not anything is there. */
export function forbiddenFolder(path: string): FolderInfo {
  return { path, id: path, version: 'forbidden', changedAt: 0, problem: 'permission denied' };
}

export function withoutFinalSlash(path: string): string {
  return path.replace(/(?<=.)\/+$/s, '');
}

/** `Source.walk`, over a disk. */
export async function walkFiles(
  disk: Disk,
  roots: readonly string[],
  onUnreadable?: (folder: string, problem: string) => void,
): Promise<(FileInfo[] | undefined)[]> {
  return (await walkTrees(disk, roots.map(withoutFinalSlash))).map(({ files, folders }) => {
    for (const { path, problem } of folders) if (problem) onUnreadable?.(path, problem);
    return files.length + folders.length > 0 ? files : undefined;
  });
}

/** The tree at each root, through symlinks. */
export async function walkTrees(disk: Disk, roots: readonly string[]): Promise<Tree[]> {
  const trees = await disk.scan(roots);
  await Promise.all([...new Set(trees)].flatMap((tree) => (tree.links.length > 0 ? followLinks(disk, tree) : [])));
  return trees;
}

/**
 * Each folder is entered once, so loops end and links that fan out cost no more than the folders do. Its own name wins,
 * then the shortest chain of links, then the first by name: every walk of one tree gives the same paths.
 */
async function followLinks(disk: Disk, tree: Tree): Promise<void> {
  // A link to a folder above the root is a loop too, and following it would walk the whole home.
  const above = await disk.inspect(ancestorsOf(tree.folders[0]?.path ?? ''));
  const entered = new Set([...above.filter(isFolder), ...tree.folders].map(({ id }) => id));
  let links = tree.links.toSorted();

  while (links.length > 0) {
    const targets = await disk.inspect(links);
    links = [];
    for (const target of targets) {
      if (isFolder(target)) tree.hasFolderLinks = true;
      else if (target) tree.files.push(target);
      if (!isFolder(target) || entered.has(target.id)) continue;
      const [linked] = (await disk.scan([target.path])) as [Tree];
      const kept = new Set([parentOf(target.path)]);
      for (const folder of linked.folders) {
        if (entered.has(folder.id) || !kept.has(parentOf(folder.path))) continue;
        entered.add(folder.id);
        kept.add(folder.path);
        tree.folders.push(folder);
      }
      for (const file of linked.files) if (kept.has(parentOf(file.path))) tree.files.push(file);
      for (const link of linked.links) if (kept.has(parentOf(link))) links.push(link);
    }
    tree.links = tree.links.concat(links.sort());
  }
}

/** From the parent up to `/`. */
export function ancestorsOf(path: string): string[] {
  const parent = parentOf(path);
  return parent ? [parent, ...ancestorsOf(parent)] : ['/'];
}
