import { isDeepStrictEqual } from 'node:util';
import { FILES_PER_TURN, pauseAfter } from '../turns.ts';
import { isAtOrBelow, parentOf, type FileChange, type FileInfo, type FileList } from './file-list.ts';
import type { WatchHints } from './source.ts';
import { ancestorsOf, isFolder, walkTrees, withoutFinalSlash } from './walk.ts';
import type { Disk, FolderInfo, PathInfo, Tree } from './walk.ts';

/** Clocks are coarse, so a folder listed this soon after a change may change again and keep its version. */
const SETTLING_MS = 3000;
const RECENT_FILES = 64;
/** As many as one command line takes. */
const MAX_LIKELY_FILES = 200;

export interface WatchRequest extends WatchHints {
  roots: readonly string[];
  list: FileList;
  onChange: (changes: FileChange[]) => void;
}

interface WatchedFolder {
  /** As it was when last listed. */
  info: FolderInfo;
  /** Whether an unchanged version proves that its names are unchanged. */
  isSettled: boolean;
  subfolders: string[];
  links: string[];
}

/**
 * Brings a `FileList` into line with the disk, wherever it is told to look. It believes only what it finds there, so a
 * notification that is lost, late or wrong does no harm once the path is checked again. Its calls must not overlap.
 */
export class WatchedTree {
  readonly roots: readonly string[];
  readonly #disk: Disk;
  readonly #request: WatchRequest;
  readonly #now: () => number;
  readonly #folders = new Map<string, WatchedFolder>();
  /** Which path a linked folder is shown under depends on the whole tree, so these are only ever walked whole. */
  readonly #rootsWithLinks = new Set<string>();
  #recent: Set<string> | undefined;
  #isStopped = false;

  /** `now` is the disk's own clock. */
  constructor(disk: Disk, request: WatchRequest, now: () => number) {
    this.roots = request.roots.map(withoutFinalSlash);
    this.#disk = disk;
    this.#request = request;
    this.#now = now;
  }

  folders(): string[] {
    return [...this.#folders.keys()];
  }

  links(): string[] {
    return [...this.#folders.values()].flatMap(({ links }) => links);
  }

  hasFolder(path: string): boolean {
    return this.#folders.has(path);
  }

  /** The folders that must be listed again even if their version stays the same. */
  unsettled(): string[] {
    return [...this.#folders.values()].flatMap(({ info, isSettled }) => (isSettled ? [] : info.path));
  }

  /** The files most likely to change: those that changed last, and those in use. */
  likelyFiles(): string[] {
    const { list, inUse } = this.#request;
    this.#recent ??= new Set(latestPaths(list.all()));
    const likely = new Set([...this.#recent, ...(inUse?.() ?? [])]);
    return [...likely]
      .filter((path) => list.get(path))
      .slice(0, MAX_LIKELY_FILES)
      .sort();
  }

  async check(paths: readonly string[]): Promise<void> {
    await this.takeIn(paths, await this.#disk.inspect(paths));
  }

  /** Takes in what some paths lead to now, and walks the folders among them that have changed. */
  async takeIn(paths: readonly string[], infos: readonly (PathInfo | undefined)[]): Promise<void> {
    const [files, tops]: [FileChange[], string[]] = [[], []];
    for (const [index, path] of paths.entries()) {
      const [info, folder] = [infos[index], this.#folders.get(path)];
      // It is below a folder that has gone or that is not followed, or below a new one, which will be walked.
      if (!this.#folders.has(parentOf(path)) && !this.roots.includes(path)) continue;
      if (!isFolder(info)) {
        if (folder) tops.push(path);
        else files.push({ path, file: info });
      } else if (folder?.info.version !== info.version) tops.push(info.isLink ? this.#rootOf(path) : path);
    }
    this.#report(this.#request.list.update(files));
    if (tops.length > 0) await this.walk(tops);
  }

  async walk(paths: readonly string[]): Promise<void> {
    const asked = new Set(
      paths.map((path) => (this.#rootsWithLinks.has(this.#rootOf(path)) ? this.#rootOf(path) : path)),
    );
    const tops = [...asked].filter((path) => !ancestorsOf(path).some((above) => above !== path && asked.has(above)));
    const startedAt = this.#now();
    const trees = await walkTrees(this.#disk, tops);
    if (this.#isStopped) return;

    const { list } = this.#request;
    const unreadableBefore = new Map(list.unreadable);
    const again: string[] = [];
    const changes: FileChange[][] = [];
    for (const [index, top] of tops.entries()) {
      const [tree, root] = [trees[index] as Tree, this.#rootOf(top)];
      if (tree.hasFolderLinks) this.#rootsWithLinks.add(root);
      else if (top === root) this.#rootsWithLinks.delete(root);
      if (tree.hasFolderLinks && top !== root) {
        again.push(root);
        continue;
      }
      this.#store(top, tree, startedAt);
      changes.push(list.replace(top, tree.files));
      if (tree.files.length < FILES_PER_TURN) continue;
      // What is in the list must have been reported by the time that the watch can be stopped.
      this.#report(changes.splice(0).flat());
      await pauseAfter(tree.files.length);
      if (this.#isStopped) return;
    }
    this.#report(changes.flat(), !isDeepStrictEqual(unreadableBefore, list.unreadable));
    if (again.length > 0) await this.walk(again);
  }

  /** Nothing is reported after this, even by a call that is still under way. */
  stop(): void {
    this.#isStopped = true;
  }

  #rootOf(path: string): string {
    return this.roots.find((root) => isAtOrBelow(root, path)) ?? path;
  }

  #store(top: string, { folders, links }: Tree, listedAt: number): void {
    const { unreadable } = this.#request.list;
    const versionsBefore = new Map<string, string>();
    const paths = [top];
    for (const path of paths) {
      const folder = this.#folders.get(path);
      if (!folder) continue;
      versionsBefore.set(path, folder.info.version);
      for (const subfolder of folder.subfolders) paths.push(subfolder);
      this.#folders.delete(path);
    }
    for (const path of unreadable.keys()) if (isAtOrBelow(top, path)) unreadable.delete(path);

    for (const info of folders) {
      const { path, version, changedAt, problem } = info;
      const isSettled = !problem && (listedAt - changedAt > SETTLING_MS || versionsBefore.get(path) === version);
      this.#folders.set(path, { info, isSettled, subfolders: [], links: [] });
      if (path !== top || !versionsBefore.has(top)) this.#folders.get(parentOf(path))?.subfolders.push(path);
      if (problem) unreadable.set(path, problem);
    }
    for (const link of links) this.#folders.get(parentOf(link))?.links.push(link);
  }

  #report(changes: FileChange[], hasOtherNews = false): void {
    if (this.#isStopped || (changes.length === 0 && !hasOtherNews)) return;
    // After many changes at once, as when a folder is copied in, the order in which they were seen says nothing.
    if (changes.length > RECENT_FILES / 2) this.#recent = undefined;
    for (const { path, file } of changes) {
      this.#recent?.delete(path);
      if (file) this.#recent?.add(path);
    }
    for (const oldest of this.#recent ?? []) if ((this.#recent?.size ?? 0) > RECENT_FILES) this.#recent?.delete(oldest);
    this.#request.onChange(changes);
  }
}

/** Oldest first. Sorting bare numbers takes a fraction of what sorting thousands of files would. */
function latestPaths(files: readonly FileInfo[]): string[] {
  const from = new Float64Array(files.map(({ modifiedAt }) => modifiedAt)).sort().at(-RECENT_FILES) ?? -Infinity;
  const latest = files.filter(({ modifiedAt }) => modifiedAt >= from).sort((a, b) => a.modifiedAt - b.modifiedAt);
  return latest.slice(-RECENT_FILES).map(({ path }) => path);
}
