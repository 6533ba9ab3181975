import { log } from '../machine/log.ts';
import { FileList, isAtOrBelow } from '../machine/source/file-list.ts';
import type { FileChange } from '../machine/source/source.ts';
import { pauseAfter } from '../machine/turns.ts';
import type { HostSpec } from './options.ts';

type ChangeListener = (root: string, changes: readonly FileChange[]) => void;

/** The watched files of one host. Whether a walk or the watch finds a change, it is passed on with its root. */
export class HostFiles {
  /** The watch keeps it current. */
  readonly list = new FileList();
  /** The watched folders, and whether each exists. */
  readonly roots = new Map<string, boolean>();
  readonly #host: HostSpec;
  readonly #onChanges: ChangeListener;

  constructor(host: HostSpec, onChanges: ChangeListener) {
    this.#host = host;
    this.#onChanges = onChanges;
  }

  /** Lists the roots anew, or some of them. */
  async walk(roots: readonly string[] = [...this.roots.keys()]): Promise<void> {
    const problems = new Map<string, string>();
    const listings = await this.#host.source.walk(roots, (folder, problem) => problems.set(folder, problem));
    const { unreadable } = this.list;
    for (const folder of unreadable.keys())
      if (roots.some((root) => isAtOrBelow(root, folder))) unreadable.delete(folder);
    for (const [folder, problem] of problems) unreadable.set(folder, problem);
    for (const [at, root] of roots.entries()) {
      this.roots.set(root, listings[at] !== undefined);
      const changes = this.list.replace(root, listings[at]);
      if (changes.length > 0) this.#onChanges(root, changes);
      log('walked', { host: this.#host.name, folder: root, files: listings[at]?.length ?? null });
      await pauseAfter(listings[at]?.length ?? 0);
    }
  }

  /** For changes that are already in the list. */
  noteChanges(changes: readonly FileChange[]): void {
    for (const root of this.roots.keys()) {
      const below = changes.filter(({ path }) => isAtOrBelow(root, path));
      if (below.some(({ file }) => file)) this.roots.set(root, true);
      if (below.length > 0) this.#onChanges(root, below);
    }
  }
}
