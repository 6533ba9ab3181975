import { isBelow, type KnownFiles } from '../known.ts';
import type { Looks } from '../poll.ts';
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
import { isUsable } from './words.ts';

/** A search lists only what changed this recently, which leaves room for a file server's clock to be off. */
const RECENT_MINUTES = 10;
/** After a longer gap between searches, something may have changed and already be too old to list. */
const MAX_GAP = 60_000;

let lastQuestion = 0;

/** Looks for changes over a link, at a few bytes a look while there are none. */
export class RemoteLooks implements Looks {
  readonly #link: Link;
  readonly #roots: string[];
  readonly #now: () => number;
  readonly #glance: StandingQuestion;
  readonly #search: StandingQuestion;
  /** Each folder as it was when last walked. Removing or renaming a file changes only its folder. */
  readonly #folders = new Map<string, FileInfo>();
  #searchedAt = -Infinity;

  constructor(link: Link, roots: readonly string[], now: () => number) {
    this.#link = link;
    this.#roots = roots.filter(isUsable).map(withoutFinalSlash);
    this.#now = now;
    this.#glance = new StandingQuestion(link);
    this.#search = new StandingQuestion(link);
  }

  async glance(paths: readonly string[], known: KnownFiles): Promise<void> {
    const seen = await this.#glance.news(statCommand([...this.#roots, ...paths]));
    if (!seen) return;
    known.update(paths.map((path) => ({ path, file: seen.files.get(path) })));
    if (this.#searchedAt === -Infinity) return;
    await this.#walk(
      this.#roots.filter((root) => seen.folders.get(root)?.inode !== this.#folders.get(root)?.inode),
      known,
    );
  }

  async search(known: KnownFiles): Promise<void> {
    const gap = Math.abs(this.#now() - this.#searchedAt);
    this.#searchedAt = this.#now();
    if (gap > MAX_GAP) return this.#walk(this.#roots, known);

    const seen = await this.#search.news(findCommand(this.#roots, `-mmin -${RECENT_MINUTES}`));
    if (!seen) return;
    known.update([...seen.files].map(([path, file]) => ({ path, file })));
    const changed = [...seen.folders.values()]
      .filter(({ path, modifiedAt }) => this.#folders.get(path)?.modifiedAt !== modifiedAt)
      .map(({ path }) => path);
    await this.#walk(
      changed.filter((path) => !changed.some((other) => isBelow(other, path))),
      known,
    );
  }

  async #walk(folders: readonly string[], known: KnownFiles): Promise<void> {
    const seen = await findAll(this.#link, folders);
    for (const folder of folders) {
      this.#folders.delete(folder);
      known.replace(folder, filesBelow(folder, seen));
    }
    for (const [path, folder] of seen.folders) this.#folders.set(path, folder);
  }
}

/** A command that the remote shell remembers, along with its last output, so that neither crosses the link twice. */
class StandingQuestion {
  readonly #link: Link;
  readonly #name = `fw_question${++lastQuestion}`;
  #command = '';

  constructor(link: Link) {
    this.#link = link;
  }

  /** What the command finds, unless that is the same as last time. */
  async news(command: string): Promise<Entries | undefined> {
    const name = this.#name;
    const definition = command === this.#command ? '' : `${name}() { ${command}; }; ${name}=never; `;
    this.#command = command;
    const { body, status } = await this.#link.ask(
      `${definition}fw_now=$(${name}); [ "$fw_now" != "$${name}" ] && ${name}=$fw_now && printf %s "$fw_now"`,
    );
    return status === 0 ? parseEntries(body) : undefined;
  }
}
