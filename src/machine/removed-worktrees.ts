// `git worktree remove` deletes the only link from a worktree's folder to its repository, but it leaves the branch.
import { posix } from 'node:path';
import type { Source } from './source/source.ts';

/** Editors keep a repository's worktrees in a folder such as `shop.worktrees`. */
const WORKTREES_FOLDER = /\/([^/.][^/]*)[._-]+worktrees\/[^/]/;
/** Every repository has one of these, so it singles out none. */
const USUAL_BRANCH = /^(main|master|trunk|dev|develop|HEAD)$/;
const MAX_NEIGHBOURS = 200;

export interface LostFolder {
  cwd: string;
  branch?: string;
}

/** For each folder that is gone, the name of the one repository near it that has its branch. */
export async function findFormerRepositories(
  source: Source,
  lost: readonly LostFolder[],
): Promise<(string | undefined)[]> {
  const parentsOf = (cwd: string): string[] => [posix.dirname(cwd), posix.dirname(posix.dirname(cwd))];
  const parents = [...new Set(lost.flatMap(({ cwd }) => parentsOf(cwd)))];
  const listings = await source.list(parents);
  const refs = lost.map(({ cwd, branch }) =>
    parentsOf(cwd).flatMap((parent) =>
      (listings[parents.indexOf(parent)] ?? []).slice(0, MAX_NEIGHBOURS).flatMap((name) => {
        // git names a worktree's branch after its folder, unless it is told otherwise.
        const wanted = branch ?? posix.basename(cwd).replace(`${name}-`, '');
        if (USUAL_BRANCH.test(wanted) || /\.\.|\0/.test(wanted)) return [];
        // A ref may have been packed, but its log stays a file.
        return ['refs', 'logs/refs'].map((kind) => ({ name, path: `${parent}/${name}/.git/${kind}/heads/${wanted}` }));
      }),
    ),
  );
  const paths = refs.flat().map(({ path }) => path);
  const files = paths.length > 0 ? await source.stat(paths) : [];
  const existing = new Set(paths.filter((_path, at) => files[at]));
  return lost.map(({ cwd }, at) => {
    const [only, other] = new Set(refs[at]?.filter(({ path }) => existing.has(path)).map(({ name }) => name));
    return WORKTREES_FOLDER.exec(cwd)?.[1] ?? (other === undefined ? only : undefined);
  });
}
