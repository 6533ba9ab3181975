import { basename, dirname, join, resolve } from 'node:path/posix';
import { readError, type FileInfo } from '../source.ts';

const MAX_LINKS = 40;

export interface FileNode {
  kind: 'file';
  bytes: Buffer;
  modifiedAt: number;
  changedAt: number;
  inode: string;
  readable: boolean;
}

interface FolderNode {
  kind: 'folder';
  entries: Map<string, Node>;
  readable: boolean;
}

type Node = FileNode | FolderNode | { kind: 'link'; target: string };

/** Files, folders and symlinks, by absolute path. */
export class MemoryTree {
  readonly #root = emptyFolder();

  /** What a path leads to, through symlinks. */
  find(path: string, linksLeft = MAX_LINKS): FileNode | FolderNode | undefined {
    const names = path.split('/').filter(Boolean);
    let node: FileNode | FolderNode = this.#root;
    for (const [depth, name] of names.entries()) {
      const next: Node | undefined = node.kind === 'folder' && node.readable ? node.entries.get(name) : undefined;
      if (!next || linksLeft === 0) return undefined;
      if (next.kind === 'link') {
        return this.find(resolve('/', ...names.with(depth, next.target)), linksLeft - 1);
      }
      node = next;
    }
    return node;
  }

  file(path: string): FileNode | undefined {
    const node = this.find(path);
    return node?.kind === 'file' ? node : undefined;
  }

  stat(path: string): FileInfo | undefined {
    const file = this.file(path);
    return (
      file && {
        path,
        size: file.bytes.length,
        modifiedAt: file.modifiedAt,
        changedAt: file.changedAt,
        inode: file.inode,
      }
    );
  }

  list(path: string): string[] | undefined {
    const folder = this.#folder(path);
    return folder?.readable ? [...folder.entries.keys()] : undefined;
  }

  /** As on a real disk, each folder is entered once, and by its own name before any link's. */
  walk(root: string, onUnreadable?: (folder: string, problem: string) => void): FileInfo[] | undefined {
    if (!this.#folder(root)) return this.file(root) && [this.stat(root) as FileInfo];
    const entered = new Set(this.#foldersAbove(root));
    const [files, paths, links]: [FileInfo[], string[], string[]] = [[], [resolve(root)], []];
    for (let path; (path = paths.shift() ?? links.shift());) {
      const [file, folder] = [this.stat(path), this.#folder(path)];
      if (file) files.push(file);
      if (!folder || entered.has(folder)) continue;
      entered.add(folder);
      if (!folder.readable) onUnreadable?.(path, readError('EACCES').message);
      else for (const [name, { kind }] of folder.entries) (kind === 'link' ? links : paths).push(join(path, name));
    }
    return files;
  }

  readLink(path: string): string | undefined {
    const folder = this.#folder(dirname(path));
    const node = folder?.readable ? folder.entries.get(basename(path)) : undefined;
    return node?.kind === 'link' ? node.target : undefined;
  }

  put(path: string, node: Node): void {
    this.makeFolder(dirname(path)).entries.set(basename(path), node);
  }

  remove(path: string): void {
    this.#folder(dirname(path))?.entries.delete(basename(path));
  }

  makeFolder(path: string): FolderNode {
    const existing = this.#folder(resolve('/', path));
    if (existing) return existing;
    const folder = emptyFolder();
    this.put(path, folder);
    return folder;
  }

  #foldersAbove(path: string): (FolderNode | undefined)[] {
    return path === dirname(path) ? [] : [this.#folder(dirname(path)), ...this.#foldersAbove(dirname(path))];
  }

  #folder(path: string): FolderNode | undefined {
    const node = this.find(path);
    return node?.kind === 'folder' ? node : undefined;
  }
}

function emptyFolder(): FolderNode {
  return { kind: 'folder', entries: new Map(), readable: true };
}
