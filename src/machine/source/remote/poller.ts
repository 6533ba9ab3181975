import { isBelow, type FileList } from '../file-list.ts';
import type { Poller, Report } from '../poll.ts';
import type { FileInfo } from '../source.ts';
import {
  filesBelow,
  findAll,
  findCommand,
  parseEntries,
  statCommand,
  withoutFinalSlash,
  type Entries,
} from './entries.ts';
import type { Link } from './link.ts';
import { isAbsolutePath } from './arguments.ts';

/** A search lists only what changed this recently, which leaves room for a file server's clock to be off. */
const RECENT_MINUTES = 10;
/** After a longer gap between searches, something may have changed and already be too old to list. */
const MAX_SEARCH_GAP_MS = 60_000;

let lastCommandId = 0;

/** Polls over a link, at a few bytes a poll while there are none. */
export class RemotePoller implements Poller {
  readonly #link: Link;
  readonly #roots: string[];
  readonly #list: FileList;
  readonly #now: () => number;
  readonly #check: StoredCommand;
  readonly #search: StoredCommand;
  /** Each folder as it was when last walked. Removing or renaming a file changes only its folder. */
  readonly #folders = new Map<string, FileInfo>();
  #searchedAt = -Infinity;

  constructor(link: Link, roots: readonly string[], list: FileList, now: () => number) {
    this.#link = link;
    this.#roots = roots.filter(isAbsolutePath).map(withoutFinalSlash);
    this.#list = list;
    this.#now = now;
    this.#check = new StoredCommand(link);
    this.#search = new StoredCommand(link);
  }

  async check(paths: readonly string[], report: Report): Promise<void> {
    const seen = await this.#check.runIfChanged(statCommand([...this.#roots, ...paths]));
    if (!seen) return;
    report(this.#list.update(paths.map((path) => ({ path, file: seen.files.get(path) }))));
    if (this.#searchedAt === -Infinity) return;
    const replaced = this.#roots.filter((root) => seen.folders.get(root)?.inode !== this.#folders.get(root)?.inode);
    await this.#walk(replaced, report);
  }

  async search(report: Report): Promise<void> {
    const gap = Math.abs(this.#now() - this.#searchedAt);
    this.#searchedAt = this.#now();
    if (gap > MAX_SEARCH_GAP_MS) return this.#walk(this.#roots, report);

    const seen = await this.#search.runIfChanged(findCommand(this.#roots, `-mmin -${RECENT_MINUTES}`));
    if (!seen) return;
    report(this.#list.update([...seen.files].map(([path, file]) => ({ path, file }))));
    const changed = [...seen.folders.values()]
      .filter(({ path, modifiedAt }) => this.#folders.get(path)?.modifiedAt !== modifiedAt)
      .map(({ path }) => path);
    const outermost = changed.filter((path) => !changed.some((other) => isBelow(other, path)));
    await this.#walk(outermost, report);
  }

  async #walk(folders: readonly string[], report: Report): Promise<void> {
    const seen = await findAll(this.#link, folders);
    for (const folder of folders) {
      this.#folders.delete(folder);
      report(this.#list.replace(folder, filesBelow(folder, seen)));
    }
    for (const [path, folder] of seen.folders) this.#folders.set(path, folder);
  }
}

/** A command that the remote shell remembers, along with its last output, so that neither crosses the link twice. */
class StoredCommand {
  readonly #link: Link;
  readonly #name = `fw_stored${++lastCommandId}`;
  #command = '';

  constructor(link: Link) {
    this.#link = link;
  }

  /** What the command finds, unless that is the same as last time. */
  async runIfChanged(command: string): Promise<Entries | undefined> {
    const name = this.#name;
    const definition = command === this.#command ? '' : `${name}() { ${command}; }; ${name}=never; `;
    this.#command = command;
    const { body, status } = await this.#link.request(
      `${definition}fw_now=$(${name}); [ "$fw_now" != "$${name}" ] && ${name}=$fw_now && printf %s "$fw_now"`,
    );
    return status === 0 ? parseEntries(body) : undefined;
  }
}
