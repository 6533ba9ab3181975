import type { FileChange, FileInfo, Source } from '../machine/source/source.ts';

/** The files below one host's watched folders, as last seen. */
export class FileIndex {
  readonly roots: readonly string[];
  /** By folder, then by path. */
  readonly #folders = new Map<string, Map<string, FileInfo>>();
  #presentRoots = new Set<string>();

  constructor(roots: readonly string[]) {
    this.roots = [...new Set(roots)];
  }

  /** Walks the folders anew, and gives every file there, and every file that has gone. */
  async rescan(source: Source): Promise<FileChange[]> {
    const listings = await source.walk(this.roots);
    this.#presentRoots = new Set(this.roots.filter((_root, at) => listings[at]));
    const before = this.all();
    this.#folders.clear();
    const changes: FileChange[] = [];
    for (const files of listings) for (const file of files ?? []) changes.push({ path: file.path, file });
    for (const change of changes) this.#set(change);
    for (const { path } of before) if (!this.get(path)) changes.push({ path, file: undefined });
    return changes;
  }

  apply(change: FileChange): void {
    this.#set(change);
    if (change.file)
      for (const root of this.roots) if (change.path.startsWith(`${root}/`)) this.#presentRoots.add(root);
  }

  has(root: string): boolean {
    return this.#presentRoots.has(root);
  }

  covers(path: string): boolean {
    return this.roots.some((root) => path.startsWith(`${root}/`));
  }

  get(path: string): FileInfo | undefined {
    return this.#folders.get(folderOf(path))?.get(path);
  }

  inside(folder: string): FileInfo[] | undefined {
    const files = this.#folders.get(folder);
    return files ? [...files.values()] : this.#presentRoots.has(folder) ? [] : undefined;
  }

  all(): FileInfo[] {
    return [...this.#folders.values()].flatMap((files) => [...files.values()]);
  }

  #set({ path, file }: FileChange): void {
    const folder = folderOf(path);
    const files = this.#folders.get(folder);
    if (file && files) files.set(path, file);
    else if (file) this.#folders.set(folder, new Map([[path, file]]));
    else if (files?.delete(path) && files.size === 0) this.#folders.delete(folder);
  }
}

function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/'));
}
