import { posix } from 'node:path';
import type { Source } from './source/source.ts';
import { batched } from './batched.ts';
import { findFormerRepositories, type LostFolder } from './removed-worktrees.ts';

/** What a linked worktree's `.git` file says: its repository is `name/.git`, `name.git` or `name/.bare`. */
const WORKTREE_LINK = /^gitdir: *(.*?)(?:\/\.bare|\/?\.git)?\/worktrees\/[^/\r\n]+\/?\s*$/;

/** A folder in no repository may yet come to be in one, by a `git init`. It is looked at again at most this often. */
const LOOK_AGAIN_MS = 5000;

/** The working tree of a git repository that a folder lies in. */
export interface Checkout {
  root: string;
  repository: string;
  /** The folder's name, if this is a linked worktree. */
  worktree?: string;
}

export interface SessionFolder extends LostFolder {
  /** Whether an open session works in it. */
  isInUse?: boolean;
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
  readonly #lookedAt = new Map<string, number>();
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

  async learn(folders: readonly SessionFolder[]): Promise<void> {
    const isDue = ({ cwd, isInUse }: SessionFolder): boolean =>
      !this.#checkouts.has(cwd) ||
      (isInUse === true &&
        !this.checkoutOf(cwd) &&
        Math.abs(Date.now() - (this.#lookedAt.get(cwd) ?? 0)) > LOOK_AGAIN_MS);
    const due = new Map(folders.filter(isDue).map(({ cwd, branch }) => [cwd, branch]));
    if (due.size > 0) await Promise.all([...due].map(([cwd, branch]) => this.#learn(cwd, branch)));
  }

  /** Forgets every other folder. */
  keepOnly(folders: ReadonlySet<string>): void {
    for (const known of [this.#checkouts, this.#lookedAt, this.#formerRepositories])
      for (const cwd of known.keys()) if (!folders.has(cwd)) known.delete(cwd);
  }

  async #learn(cwd: string, branch: string | undefined): Promise<void> {
    const candidates = posix.isAbsolute(cwd) && !cwd.includes('\0') ? this.#candidates(cwd) : [];
    const found = await Promise.all(candidates.map(this.#repositoryAt));
    const [checkout, key] = [found.find(Boolean), `repository of ${cwd}`];
    if (checkout?.worktree && this.#memory?.read(key)?.toString() !== checkout.repository)
      this.#memory?.write(key, checkout.repository);
    if (!checkout && candidates.length > 0 && !(await this.#listingOf(cwd))) {
      const remembered = this.#memory?.read(key)?.toString();
      this.#formerRepositories.set(cwd, remembered ?? (await this.#formerRepositoryOf({ cwd, branch })));
    }
    this.#checkouts.set(cwd, checkout);
    this.#lookedAt.set(cwd, Date.now());
  }

  /** The folder and those above it, short of the user's home: a dotfiles repository there would swallow every project. */
  #candidates(cwd: string): string[] {
    const folders: string[] = [];
    for (let folder = posix.resolve(cwd); folder !== '/' && folder !== this.#userHome; folder = posix.dirname(folder))
      folders.push(folder);
    return folders;
  }
}

async function findRepositories(source: Source, asked: readonly string[]): Promise<(Checkout | undefined)[]> {
  // Sessions' folders share most of those above them.
  const folders = [...new Set(asked)];
  const marks = folders.map((folder) => `${folder}/.git`);
  const [listings, links] = await Promise.all([
    source.list(marks),
    source.read(marks.map((path) => ({ path, offset: 0, length: 4096 }))),
  ]);
  const checkouts = folders.map((folder, at): Checkout | undefined => {
    const link = links[at];
    // Some sandboxes leave an empty `.git` in each folder that they let an agent write to.
    if (!listings[at]?.length && !Buffer.isBuffer(link)) return undefined;
    const repository = Buffer.isBuffer(link) ? WORKTREE_LINK.exec(link.toString())?.[1] : undefined;
    const worktree = repository === undefined ? undefined : posix.basename(folder);
    return { root: folder, repository: posix.basename(posix.resolve(folder, repository ?? '.')), worktree };
  });
  const byFolder = new Map(folders.map((folder, at) => [folder, checkouts[at]]));
  return asked.map((folder) => byFolder.get(folder));
}
