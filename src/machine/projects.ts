import { posix } from 'node:path';
import type { Source } from './source/source.ts';
import { batched } from './batched.ts';
import { findFormerRepositories, type LostFolder } from './removed-worktrees.ts';

/** What a linked worktree's `.git` file says: its repository is `name/.git`, `name.git` or `name/.bare`. */
const WORKTREE_LINK = /^gitdir: *(.*?)(?:\/\.bare|\/?\.git)?\/worktrees\/[^/\r\n]+\/?\s*$/;

/** The working tree of a git repository that a folder lies in. */
export interface Checkout {
  root: string;
  repository: string;
  /** The folder's name, if this is a linked worktree. */
  worktree?: string;
}

/** Keeps a worktree's repository between runs, for after the worktree has been removed. */
interface ProjectMemory {
  read(key: string): Buffer | undefined;
  write(key: string, text: string): void;
}

/** Names the project of each folder on one host: its git repository's name, else its own. */
export class Projects {
  readonly #userHome: string;
  readonly #checkouts = new Map<string, Checkout | undefined>();
  readonly #repositories = new Map<string, Promise<Checkout | undefined>>();
  readonly #repositoryAt: (folder: string) => Promise<Checkout | undefined>;
  readonly #formerRepositories = new Map<string, string | undefined>();
  readonly #formerRepositoryOf: (folder: LostFolder) => Promise<string | undefined>;
  readonly #listingOf: (folder: string) => Promise<unknown>;
  readonly #memory: ProjectMemory | undefined;

  constructor(source: Source, userHome: string, memory?: ProjectMemory) {
    this.#memory = memory;
    this.#listingOf = batched((folders) => source.list(folders));
    this.#formerRepositoryOf = batched((lost) => findFormerRepositories(source, lost));
    this.#userHome = userHome;
    this.#repositoryAt = batched((folders) => findRepositories(source, folders));
  }

  /** The folder's own name until `learn` has looked. */
  nameOf(cwd: string): string {
    const repository = this.checkoutOf(cwd)?.repository ?? this.#formerRepositories.get(cwd);
    return repository ?? cwd.split(/[/\\]/).findLast(Boolean) ?? cwd;
  }

  checkoutOf(cwd: string): Checkout | undefined {
    return this.#checkouts.get(cwd);
  }

  async learn(folders: readonly (string | undefined)[], branches: readonly (string | undefined)[] = []): Promise<void> {
    const unknown = new Set(folders.filter((cwd) => cwd !== undefined).filter((cwd) => !this.#checkouts.has(cwd)));
    if (unknown.size > 0)
      await Promise.all([...unknown].map((cwd) => this.#learn(cwd, branches[folders.indexOf(cwd)])));
  }

  async #learn(cwd: string, branch: string | undefined): Promise<void> {
    const candidates = posix.isAbsolute(cwd) && !cwd.includes('\0') ? this.#candidates(cwd) : [];
    const found = await Promise.all(candidates.map((folder) => this.#lookAt(folder)));
    const [checkout, key] = [found.find(Boolean), `repository of ${cwd}`];
    if (checkout?.worktree && this.#memory?.read(key)?.toString() !== checkout.repository)
      this.#memory?.write(key, checkout.repository);
    if (!checkout && candidates.length > 0 && !(await this.#listingOf(cwd))) {
      const remembered = this.#memory?.read(key)?.toString();
      this.#formerRepositories.set(cwd, remembered ?? (await this.#formerRepositoryOf({ cwd, branch })));
    }
    this.#checkouts.set(cwd, checkout);
  }

  /** The folder and those above it, short of the user's home: a dotfiles repository there would swallow every project. */
  #candidates(cwd: string): string[] {
    const folders: string[] = [];
    for (let folder = posix.resolve(cwd); folder !== '/' && folder !== this.#userHome; folder = posix.dirname(folder))
      folders.push(folder);
    return folders;
  }

  #lookAt(folder: string): Promise<Checkout | undefined> {
    const repository = this.#repositories.get(folder) ?? this.#repositoryAt(folder);
    this.#repositories.set(folder, repository);
    return repository;
  }
}

async function findRepositories(source: Source, folders: readonly string[]): Promise<(Checkout | undefined)[]> {
  const marks = folders.map((folder) => `${folder}/.git`);
  const [listings, links] = await Promise.all([
    source.list(marks),
    source.read(marks.map((path) => ({ path, offset: 0, length: 4096 }))),
  ]);
  return folders.map((folder, at) => {
    const link = links[at];
    // Some sandboxes leave an empty `.git` in each folder that they let an agent write to.
    if (!listings[at]?.length && !Buffer.isBuffer(link)) return undefined;
    const repository = Buffer.isBuffer(link) ? WORKTREE_LINK.exec(link.toString())?.[1] : undefined;
    const worktree = repository === undefined ? undefined : posix.basename(folder);
    return { root: folder, repository: posix.basename(posix.resolve(folder, repository ?? '.')), worktree };
  });
}
