import type { FileList } from './file-list.ts';
import { MemoryTree, type FileNode } from './memory/tree.ts';
import {
  MISSING_PROGRAM,
  readError,
  type ByteRange,
  type CommandResult,
  type FileChange,
  type FileInfo,
  type Machine,
  type Source,
  type Unreachable,
  type Watch,
} from './source.ts';

type Content = string | Uint8Array;

/** A machine that exists only in memory, for the demo and for tests. Missing parent folders are made as needed. */
export class MemorySource implements Source {
  readonly machine: Machine;
  /** Answers `run`; `undefined` means that there is no such program. */
  answer: (command: readonly string[]) => CommandResult | undefined = () => undefined;
  /** While it is set, every call rejects with it and watches are silent. */
  outage: Unreachable | undefined;

  readonly #now: () => number;
  readonly #tree = new MemoryTree();
  readonly #watches = new Set<() => void>();
  #lastInode = 0;
  #reportIsDue = false;

  /** `now` dates the files that are given no time of their own. */
  constructor({ now = Date.now, ...machine }: Partial<Machine> & { now?: () => number } = {}) {
    const home = machine.home ?? '/home/user';
    const env = { HOME: home, ...machine.env };
    this.machine = { platform: 'linux', uid: 1000, clockOffset: 0, readSize: 1024 * 1024, ...machine, home, env };
    this.#now = now;
  }

  /** Rewrites a file in place, or makes it. */
  write(path: string, content: Content, modifiedAt = this.#now()): void {
    const file = this.#tree.file(path) ?? this.#create(path);
    file.bytes = Buffer.from(content);
    file.modifiedAt = modifiedAt;
    file.changedAt = Math.max(this.#now(), file.changedAt + 1);
    this.#changed();
  }

  append(path: string, content: Content, modifiedAt?: number): void {
    const before = this.#tree.file(path)?.bytes ?? Buffer.alloc(0);
    this.write(path, Buffer.concat([before, Buffer.from(content)]), modifiedAt);
  }

  /** Puts another file, with another inode, at the path. */
  replace(path: string, content: Content, modifiedAt?: number): void {
    this.#create(path);
    this.write(path, content, modifiedAt);
  }

  /** Removes a file, a symlink, or a folder with all that is in it. */
  remove(path: string): void {
    this.#tree.remove(path);
    this.#changed();
  }

  makeFolder(path: string): void {
    this.#tree.makeFolder(path);
  }

  symlink(path: string, target: string): void {
    this.#tree.put(path, { kind: 'link', target });
    this.#changed();
  }

  setReadable(path: string, readable: boolean): void {
    const node = this.#tree.find(path);
    if (!node) throw new Error(`${path} does not exist`);
    node.readable = readable;
    if (node.kind === 'file') node.changedAt++;
    this.#changed();
  }

  async connect(): Promise<Machine> {
    if (this.outage) throw this.outage;
    return this.machine;
  }

  walk(
    folders: readonly string[],
    onUnreadable?: (folder: string, problem: string) => void,
  ): Promise<(FileInfo[] | undefined)[]> {
    return this.#each(folders, (folder) => this.#tree.walk(folder, onUnreadable));
  }

  list(folders: readonly string[]): Promise<(string[] | undefined)[]> {
    return this.#each(folders, (folder) => this.#tree.list(folder));
  }

  stat(paths: readonly string[]): Promise<(FileInfo | undefined)[]> {
    return this.#each(paths, (path) => this.#tree.stat(path));
  }

  read(ranges: readonly ByteRange[]): Promise<(Buffer | Error)[]> {
    return this.#each(ranges, ({ path, offset, length }) => {
      const file = this.#tree.file(path);
      if (!file) return readError(this.#tree.find(path) ? 'EISDIR' : 'ENOENT');
      return file.readable ? Buffer.from(file.bytes.subarray(offset, offset + length)) : readError('EACCES');
    });
  }

  readLinks(paths: readonly string[]): Promise<(string | undefined)[]> {
    return this.#each(paths, (path) => this.#tree.readLink(path));
  }

  run(commands: readonly (readonly string[])[]): Promise<CommandResult[]> {
    return this.#each(commands, (command) => this.answer(command) ?? { status: MISSING_PROGRAM, stdout: '' });
  }

  async runSlow(command: readonly string[]): Promise<CommandResult> {
    return this.answer(command) ?? { status: MISSING_PROGRAM, stdout: '' };
  }

  areAlive(pids: readonly number[]): Promise<boolean[]> {
    return this.#each(pids, (pid) => this.answer(['kill', '-0', String(pid)])?.status === 0);
  }

  /** Changes made together are reported together, in a microtask. */
  watch(folders: readonly string[], list: FileList, onChange: (changes: FileChange[]) => void): Watch {
    const report = (): void => {
      const unreadableBefore = [...list.unreadable.keys()].join();
      list.unreadable.clear();
      const changes = folders.flatMap((root) =>
        list.replace(
          root,
          this.#tree.walk(root, (...entry) => list.unreadable.set(...entry)),
        ),
      );
      if (changes.length > 0 || unreadableBefore !== [...list.unreadable.keys()].join()) onChange(changes);
    };
    this.#watches.add(report);
    this.#changed();
    return { pollingBecause: undefined, stop: () => void this.#watches.delete(report) };
  }

  close(): void {
    this.#watches.clear();
  }

  async #each<Item, Result>(items: readonly Item[], answer: (item: Item) => Result): Promise<Result[]> {
    if (this.outage) throw this.outage;
    return items.map(answer);
  }

  #create(path: string): FileNode {
    const inode = String(++this.#lastInode);
    const file: FileNode = { kind: 'file', bytes: Buffer.alloc(0), modifiedAt: 0, changedAt: 0, inode, readable: true };
    this.#tree.put(path, file);
    return file;
  }

  #changed(): void {
    if (this.#reportIsDue) return;
    this.#reportIsDue = true;
    queueMicrotask(() => {
      this.#reportIsDue = false;
      if (!this.outage) for (const report of this.#watches) report();
    });
  }
}
