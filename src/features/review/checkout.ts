// What git says of one checkout: its branch, its commits, and its net change since it left the main branch.
import type { Source } from '../../machine/source/source.ts';
import { DIFF, openCheckout, type Git, type GitRunner } from './git.ts';

export interface CheckoutReview {
  root: string;
  /** Absent while HEAD is detached. */
  branch?: string;
  /** The commit that the changes are counted from, and the branch that it is on. With none, the session's start. */
  base: { commit: string; branch?: string };
  commitsAhead: number;
  /** The latest of those, newest first. */
  commits: { hash: string; subject: string }[];
  files: ReviewedFile[];
  /** When an uncommitted file was last written, on its host's clock. */
  lastWriteAt?: number;
}

export interface ReviewedFile {
  /** From the checkout's root. */
  path: string;
  renamedFrom?: string;
  /** git's own: A, M, D, R or T. */
  letter: string;
  /** Absent for a binary file. */
  added?: number;
  removed?: number;
  status: 'committed' | 'not committed' | 'untracked';
}

type GitHost = GitRunner & Pick<Source, 'stat'>;

const MAIN_BRANCHES = ['main', 'master', 'trunk'];
const MAX_LISTED_COMMITS = 20;
/** Past this many, uncommitted files are still listed, but their lines and times are not looked up. */
const MAX_INSPECTED_FILES = 200;

/** `startedAt` is when the session began, on its host's clock. */
export async function reviewCheckout(
  source: GitHost,
  cwd: string,
  startedAt: number | undefined,
): Promise<CheckoutReview | undefined> {
  const checkout = await openCheckout(source, cwd);
  if (!checkout) return undefined;
  const { root, git } = checkout;
  const { branch, base } = await findBase(git, startedAt);
  const ahead = `${base.commit}..HEAD`;
  const [status, diff, count, log = ''] = await git(
    ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=dirty'],
    [...DIFF, '--find-renames', '--raw', '--numstat', '-z', base.commit, '--'],
    ['rev-list', '--count', ahead, '--'],
    ['rev-list', `--max-count=${MAX_LISTED_COMMITS}`, '--pretty=oneline', ahead, '--'],
  );
  if (status === undefined || diff === undefined) throw new Error('git could not read the checkout');

  const dirty = new Map(
    status
      .split('\0')
      .filter(Boolean)
      .map((entry) => [entry.slice(3), entry.slice(0, 2)]),
  );
  const untracked = [...dirty.keys()].filter((path) => dirty.get(path) === '??');
  const [lineCounts, written] = await Promise.all([
    countLines(git, untracked.slice(0, MAX_INSPECTED_FILES)),
    source.stat([...dirty.keys()].slice(0, MAX_INSPECTED_FILES).map((path) => `${root}/${path}`)),
  ]);
  const changed = parseDiff(diff);
  const inDiff = new Set(changed.flatMap(({ path, renamedFrom }) => [path, renamedFrom]));
  const files = [
    ...changed.map((file): ReviewedFile => ({ ...file, status: dirty.has(file.path) ? 'not committed' : 'committed' })),
    // An edit that undoes a commit has no net diff, but is still not committed.
    ...[...dirty].flatMap(([path, code]): ReviewedFile[] => {
      if (code === '??') return [{ path, letter: 'A', added: lineCounts.get(path), removed: 0, status: 'untracked' }];
      return inDiff.has(path)
        ? []
        : [{ path, letter: code.trim().charAt(0), added: 0, removed: 0, status: 'not committed' }];
    }),
  ];
  const commits = [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, hash = '', subject = '']) => ({ hash, subject }));
  const times = written.flatMap((file) => file?.modifiedAt ?? []);
  const lastWriteAt = times.length > 0 ? Math.max(...times) : undefined;
  return { root, branch, base, commitsAhead: Number(count ?? 0), commits, files, lastWriteAt };
}

/** Where the branch left the main one. On the main branch itself: its remote's, or else the last commit before the session. */
async function findBase(git: Git, startedAt: number | undefined): Promise<Pick<CheckoutReview, 'branch' | 'base'>> {
  const places = ['refs/heads/', 'refs/remotes/origin/'];
  const [head, remoteHead] = await git(
    ['symbolic-ref', '-q', 'HEAD'],
    ['symbolic-ref', '-q', 'refs/remotes/origin/HEAD'],
  );
  const shortName = (ref: string): string => ref.trim().replace(/^refs\/(heads|remotes\/origin)\//, '');
  const branch = head && shortName(head);
  const names = remoteHead ? [shortName(remoteHead), ...MAIN_BRANCHES] : MAIN_BRANCHES;
  const refsOf = (name: string): string[] => places.map((place) => place + name);
  const [listed = ''] = await git(['for-each-ref', '--format=%(refname)', ...names.flatMap(refsOf)]);
  const existing = (name: string): string[] => refsOf(name).filter((ref) => listed.split('\n').includes(ref));
  const main = names.find((name) => existing(name).length > 0);
  const others = main === undefined ? [] : existing(main).filter((ref) => ref !== head?.trim());

  // Given both the local and the remote branch, merge-base takes whichever is nearer.
  const [fork] = others.length > 0 ? await git(['merge-base', 'HEAD', ...others]) : [];
  if (fork) return { branch, base: { commit: fork.trim(), branch: branch === main ? `origin/${main}` : main } };
  const before = startedAt === undefined ? [] : [`--min-age=${Math.floor(startedAt / 1000)}`];
  const [last, emptyTree = ''] = await git(
    ['rev-list', '-1', ...before, 'HEAD', '--'],
    ['hash-object', '-t', 'tree', '/dev/null'],
  );
  return { branch, base: { commit: (last || emptyTree).trim() } };
}

/** Reads `--raw --numstat -z`: a raw record for each file, and then a count for each file whose content differs. */
function parseDiff(output: string): Omit<ReviewedFile, 'status'>[] {
  const fields = output.split('\0').values();
  const take = (): string => fields.next().value ?? '';
  const letters = new Map<string, string>();
  const files: Omit<ReviewedFile, 'status'>[] = [];
  for (const field of fields) {
    const letter = /^:.* ([A-Z])\d*$/.exec(field)?.[1];
    if (letter === 'R') take();
    if (letter) letters.set(take(), letter);
    const [, added, removed, name] = /^(\d+|-)\t(\d+|-)\t(.*)$/s.exec(field) ?? [];
    if (name === undefined) continue;
    const renamedFrom = name === '' ? take() : undefined;
    const path = name || take();
    const counts = added === '-' ? {} : { added: Number(added), removed: Number(removed) };
    files.push({ path, renamedFrom, letter: letters.get(path) ?? 'M', ...counts });
  }
  return files;
}

async function countLines(git: Git, paths: readonly string[]): Promise<Map<string, number>> {
  const [output = ''] =
    paths.length > 0 ? await git(['grep', '--untracked', '--no-color', '-Icz', '-e', '', '--', ...paths]) : [];
  return new Map([...output.matchAll(/([^\0]+)\0(\d+)\n/g)].map(([, path = '', count]) => [path, Number(count)]));
}

/** The net diff of one file, or the diff of one commit. */
export async function readDiff(
  source: GitHost,
  { root, base }: CheckoutReview,
  of: ReviewedFile | { hash: string },
): Promise<string> {
  const [diff] = (await (await openCheckout(source, root))?.git([...DIFF, ...diffArguments(base.commit, of)])) ?? [];
  if (diff === undefined) throw new Error('git gave no diff');
  return diff;
}

function diffArguments(base: string, of: ReviewedFile | { hash: string }): string[] {
  if ('hash' in of) return [`${of.hash}^!`, '--'];
  if (of.status === 'untracked') return ['--no-index', '--', '/dev/null', `./${of.path}`];
  return ['--find-renames', base, '--', ...(of.renamedFrom ? [of.renamedFrom] : []), of.path];
}
