export interface FileInfo {
  path: string;
  size: number;
  modifiedAt: number;
  /** Its ctime, which no program can set: it also moves with a `chmod`, and with an edit that keeps `modifiedAt`. */
  changedAt?: number;
  /** Changes when another file takes the path. */
  inode: string;
}

export interface FileChange {
  path: string;
  /** `undefined` once the file is gone. */
  file: FileInfo | undefined;
}

interface FolderContents {
  /** By path. */
  files: Map<string, FileInfo>;
  /** The paths of the folders in it that lead to a file. */
  folders: Set<string>;
}

/** The files below a host's watched folders, as last seen. It is indexed by folder, so work on one costs only its size. */
export class FileList {
  /** The folders that could not be listed, each with the reason. */
  readonly unreadable = new Map<string, string>();
  readonly #folders = new Map<string, FolderContents>();

  constructor(files: readonly FileInfo[] = []) {
    this.#addAll(files);
  }

  get(path: string): FileInfo | undefined {
    return this.#folders.get(parentOf(path))?.files.get(path);
  }

  all(): FileInfo[] {
    return this.below('');
  }

  /** The files directly in a folder. */
  inside(folder: string): FileInfo[] {
    return [...(this.#folders.get(folder)?.files.values() ?? [])];
  }

  /** The files at any depth below a folder. */
  below(top: string): FileInfo[] {
    const folders = [top.replace(/\/+$/, '')];
    for (const folder of folders) for (const child of this.#folders.get(folder)?.folders ?? []) folders.push(child);
    return folders.flatMap((folder) => this.inside(folder));
  }

  /** Takes in how some paths are now, and returns those that differ from before. */
  update(current: readonly FileChange[]): FileChange[] {
    const changes = current.filter((change) => this.#differs(change));
    for (const { path, file } of changes) {
      if (file) this.#contents(parentOf(path)).files.set(path, file);
      else this.#remove(path);
    }
    return changes;
  }

  /** Takes in all that a walk of `top` found, and returns the changes. */
  replace(top: string, files: readonly FileInfo[] = []): FileChange[] {
    const found = files.map((file) => ({ path: file.path, file }));
    const known = this.below(top);
    if (known.length === 0 && !this.get(top)) {
      this.#addAll(files);
      return found;
    }
    const missing = new Set([top, ...known.map((file) => file.path)]);
    for (const { path } of files) missing.delete(path);
    const gone = [...missing];
    return this.update([...gone.map((path) => ({ path, file: undefined })), ...found]);
  }

  #addAll(files: readonly FileInfo[]): void {
    for (const file of files) this.#contents(parentOf(file.path)).files.set(file.path, file);
  }

  #differs({ path, file }: FileChange): boolean {
    const before = this.get(path);
    return before && file ? !isSameFile(before, file) : before !== file;
  }

  #contents(folder: string): FolderContents {
    let contents = this.#folders.get(folder);
    if (contents) return contents;
    this.#folders.set(folder, (contents = { files: new Map(), folders: new Set() }));
    if (folder) this.#contents(parentOf(folder)).folders.add(folder);
    return contents;
  }

  #remove(path: string): void {
    const parent = this.#contents(parentOf(path));
    parent.files.delete(path);
    if (!this.#folders.has(path)) parent.folders.delete(path);
    if (parent.files.size + parent.folders.size > 0 || !parentOf(path)) return;
    this.#folders.delete(parentOf(path));
    if (!this.get(parentOf(path))) this.#remove(parentOf(path));
  }
}

export function isSameFile(one: FileInfo, other: FileInfo): boolean {
  return (
    one.path === other.path &&
    one.inode === other.inode &&
    one.size === other.size &&
    one.modifiedAt === other.modifiedAt &&
    one.changedAt === other.changedAt
  );
}

/** The root's is the empty string. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function isBelow(folder: string, path: string): boolean {
  return path.startsWith(folder) && (folder.endsWith('/') || path[folder.length] === '/');
}

export function isAtOrBelow(top: string, path: string): boolean {
  return path === top || isBelow(top, path);
}
