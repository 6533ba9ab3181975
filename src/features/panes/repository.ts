import { posix } from 'node:path';
import type { Source } from '../../machine/source/source.ts';
import type { SessionState } from '../../session/state.ts';

const MAX_NEIGHBOURS = 200;

/**
 * The checkout that a folder which is gone belonged to. Such a folder is nearly always a git worktree, and with it went
 * the only link back. So this tries the folders above it, then those that still list it as a worktree, then a namesake.
 */
export async function repositoryOf(
  gone: string,
  source: Source,
  userHome: string,
  others: readonly SessionState[],
): Promise<string | undefined> {
  const [parent, name] = [posix.dirname(gone), posix.basename(gone)];
  const above: string[] = [];
  for (let folder = parent; folder !== posix.dirname(folder) && folder !== userHome; folder = posix.dirname(folder))
    above.push(folder);
  const [siblings = []] = await source.list([parent]);
  const used = others.flatMap(({ session }) => session.meta.cwd ?? []);
  const neighbours = [...new Set([...used, ...siblings.map((sibling) => `${parent}/${sibling}`)])].slice(
    0,
    MAX_NEIGHBOURS,
  );
  // Worktrees are often named after their repository: `shop` under a tool's own folder, or `shop-coupons` beside it.
  const namesakes = neighbours.filter((folder) =>
    `${name}-`.replace(/[._]/g, '-').startsWith(`${posix.basename(folder).replace(/[._]/g, '-')}-`),
  );

  const proofs = [
    ...above.map((folder) => ({ folder, file: '.git/HEAD' })),
    ...neighbours.map((folder) => ({ folder, file: `.git/worktrees/${name}/gitdir` })),
    ...namesakes
      .sort((a, b) => posix.basename(b).length - posix.basename(a).length)
      .map((folder) => ({ folder, file: '.git/HEAD' })),
  ];
  const found = await source.stat(proofs.map(({ folder, file }) => `${folder}/${file}`));
  return proofs[found.findIndex(Boolean)]?.folder;
}
