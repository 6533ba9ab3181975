import type { FileChange, FileInfo } from './source.ts';

/** The files as a watch last reported them. It is told what is there now, and reports the difference. */
export class KnownFiles {
  readonly #files: Map<string, FileInfo>;
  #onChange: ((changes: FileChange[]) => void) | undefined;

  constructor(files: readonly FileInfo[], onChange: (changes: FileChange[]) => void) {
    this.#files = new Map(files.map((file) => [file.path, file]));
    this.#onChange = onChange;
  }

  all(): FileInfo[] {
    return [...this.#files.values()];
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  /** Takes in how some paths look now. */
  update(sightings: readonly FileChange[]): void {
    const changes = sightings.filter((sighting) => !this.#matches(sighting));
    for (const { path, file } of changes) {
      if (file) this.#files.set(path, file);
      else this.#files.delete(path);
    }
    if (changes.length > 0) this.#onChange?.(changes);
  }

  /** Takes in all that a walk found below `folder`. */
  replace(folder: string, files: readonly FileInfo[] = []): void {
    this.update(this.differences(folder, files));
  }

  differences(folder: string, files: readonly FileInfo[] = []): FileChange[] {
    const present = new Set(files.map((file) => file.path));
    const gone = [...this.#files.keys()].filter((path) => isBelow(folder, path) && !present.has(path));
    return [
      ...gone.map((path) => ({ path, file: undefined })),
      ...files.map((file) => ({ path: file.path, file })),
    ].filter((sighting) => !this.#matches(sighting));
  }

  /** Nothing is reported after this, even by a look that is still under way. */
  silence(): void {
    this.#onChange = undefined;
  }

  #matches({ path, file }: FileChange): boolean {
    const known = this.#files.get(path);
    return known?.size === file?.size && known?.modifiedAt === file?.modifiedAt && known?.inode === file?.inode;
  }
}

export function isBelow(folder: string, path: string): boolean {
  return path.startsWith(folder) && (folder.endsWith('/') || path[folder.length] === '/');
}
