import type { FileChange, FileInfo } from './source.ts';

/** The files as a watch last reported them. It turns what is seen now into changes. */
export class KnownFiles {
  readonly #files: Map<string, FileInfo>;

  constructor(files: readonly FileInfo[]) {
    this.#files = new Map(files.map((file) => [file.path, file]));
  }

  all(): FileInfo[] {
    return [...this.#files.values()];
  }

  /** Takes in how one path looks now. */
  update(path: string, file: FileInfo | undefined): FileChange[] {
    if (isSame(this.#files.get(path), file)) return [];
    if (file) this.#files.set(path, file);
    else this.#files.delete(path);
    return [{ path, file }];
  }

  /** Takes in everything that is below `folder` now. */
  replace(folder: string, files: readonly FileInfo[]): FileChange[] {
    const present = new Set(files.map((file) => file.path));
    const gone = [...this.#files.keys()].filter((path) => isBelow(folder, path) && !present.has(path));
    return [
      ...gone.flatMap((path) => this.update(path, undefined)),
      ...files.flatMap((file) => this.update(file.path, file)),
    ];
  }
}

export function isBelow(folder: string, path: string): boolean {
  return path.startsWith(folder) && (folder.endsWith('/') || path[folder.length] === '/');
}

function isSame(a: FileInfo | undefined, b: FileInfo | undefined): boolean {
  return a?.size === b?.size && a?.modifiedAt === b?.modifiedAt && a?.inode === b?.inode;
}
