import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readDiff, reviewCheckout } from '../../../src/features/review/checkout.ts';
import { findPullRequest } from '../../../src/features/review/pull-request.ts';
import { Reviews } from '../../../src/features/review/reviews.ts';
import { openShell } from '../../../src/features/review/shell.ts';
import { localSource } from '../../../src/machine/source/local.ts';
import { checkoutSummary, pullRequestLine } from '../../../src/view/review.ts';
import { sourceFor } from '../../machine/source/machines.ts';
import { shellHost } from '../../support/sshd.mjs';
import { frameOf, printed, textOf } from '../../support/screens.tsx';
import { active, ago, finished, fleetOf, ran, shell } from '../../support/states.ts';

function repository(
  setUp = 'printf "1\\n2\\n3\\n" | tee a.txt > b.txt; seq 50 > c.txt; git add .; git commit -qm first',
) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'fleetwatch-review-')));
  const root = join(home, 'shop');
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = test\nemail = test@example.com\n');
  const env = { PATH: `${home}:${process.env.PATH}`, HOME: home };
  const source = localSource(env);
  onTestFinished(() => (source.close(), rmSync(home, { recursive: true })));
  const sh = (script) => execFileSync('sh', ['-ec', script], { cwd: root, env, stdio: 'pipe' });
  mkdirSync(root);
  sh(`git init -q -b main; ${setUp}`);
  return {
    home,
    root,
    env,
    source,
    sh,
    review: (cwd = root, startedAt?: number) => reviewCheckout(source, cwd, startedAt),
  };
}

const listed = ({ files }) =>
  files.map(({ letter, path, added, removed, status }) => `${letter} ${path} +${added} -${removed} ${status}`);

test.each(['local', 'remote'])('it lists the net change since the branch left main, on a %s host', async (where) => {
  const { sh, root, home, source: local } = repository();
  const source = where === 'local' ? local : sourceFor(shellHost({ home }));
  await source.connect();
  sh(`git checkout -qb dedupe; echo 4 >> a.txt; git mv c.txt 'd é.txt'; git commit -qam 'Add four'
      git checkout -q main; echo x > later.txt; git add .; git commit -qm later; git checkout -q dedupe
      rm b.txt; mkdir sub; seq 2 > 'sub/-new *.txt'`);
  const checkout = await reviewCheckout(source, join(root, 'sub'), undefined);
  expect(checkoutSummary(checkout)).toBe('dedupe: 1 commit ahead of main, 2 files not committed');
  expect(listed(checkout)).toEqual([
    'M a.txt +1 -0 committed',
    'D b.txt +0 -3 not committed',
    'R d é.txt +0 -0 committed',
    'A sub/-new *.txt +2 -0 untracked',
  ]);
  expect(await readDiff(source, checkout, checkout.files[0])).toMatch(/ 3\n\+4\n$/);
  expect(await readDiff(source, checkout, checkout.files[3])).toMatch(/\+1\n\+2\n$/);
  expect(await readDiff(source, checkout, checkout.commits[0])).toContain('rename to d é.txt');
});

test('edits that cancel are no change', async () => {
  const { sh, review } = repository();
  sh('cp a.txt ../kept; echo flipped > a.txt; cp ../kept a.txt; touch -t 203001010000 a.txt');
  expect(checkoutSummary(await review())).toBe('main: no changes');
  expect((await review()).files).toEqual([]);
});

test('on main with no remote, it counts from the start of the session', async () => {
  const { sh, review, root } = repository(
    'seq 3 > a.txt; git add .; GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qm first',
  );
  sh('echo 4 >> a.txt; git commit -qam second');
  expect(checkoutSummary(await review(root, Date.UTC(2021, 0)))).toBe('main: 1 commit since the session began');
});

test('it reads a worktree, a repository with no commit, and a folder that is none', async () => {
  const { sh, review, home } = repository();
  sh('git worktree add -q --detach ../tree; echo 4 >> ../tree/a.txt; git init -q -b main ../empty; seq 2 > ../empty/x');
  expect(checkoutSummary(await review(join(home, 'tree')))).toBe('no branch: 1 file not committed');
  expect(listed(await review(join(home, 'empty')))).toEqual(['A x +2 -0 untracked']);
  expect(await review(home)).toBeUndefined();
});

test("it runs none of the repository's programs, and leaves its index alone", async () => {
  const { sh, review, home, root, source } = repository();
  const [program, ran] = [join(home, 'program'), join(home, 'ran')];
  writeFileSync(program, `#!/bin/sh\necho "$@" >> '${ran}'\ncat\n`, { mode: 0o755 });
  const keys =
    'core.fsmonitor diff.external diff.x.textconv diff.x.command filter.x.y.clean filter.x.y.smudge core.pager';
  sh(`for key in ${keys}; do git config $key '${program}'; done; git config filter.x.y.required true
      cp '${program}' .git/hooks/post-index-change; echo '* diff=x filter=x.y' > .gitattributes; printf '1\\n2\\n9\\n' > a.txt`);
  utimesSync(join(root, 'b.txt'), 1, 1);
  const index = () => statSync(join(root, '.git/index')).ino;
  const before = index();

  const checkout = await review();
  for (const file of checkout.files) await readDiff(source, checkout, file);
  expect(listed(checkout)).toEqual(['M a.txt +1 -1 not committed', 'A .gitattributes +1 -0 untracked']);
  expect([existsSync(ran), index()]).toEqual([false, before]);
  // The same repository does run them for a plain git.
  sh('git status < /dev/null');
  expect(existsSync(ran)).toBe(true);
});

test('the drill-in says whether tests ran after the last edit, and who shares the checkout', async () => {
  const { sh, review, root } = repository();
  sh('echo 4 >> a.txt');
  const checkout = { root, repository: 'shop' };
  const tested = finished('shop', 'Done.', 1, { before: ran('1', shell('npm test'), ago(3)), checkout });
  const shown = async (editedAt) => {
    utimesSync(join(root, 'a.txt'), editedAt / 1000, editedAt / 1000);
    const found = { checkout: await review() };
    const frame = frameOf([tested, active('shop', undefined, 1, { id: 'b', checkout })], [100, Infinity], {
      reviewOf: () => found,
    });
    return printed(
      frame,
      frame.rows.find(({ state }) => state === tested),
    );
  };
  expect(await shown(ago(4))).toMatch(
    /tests +✓ passed after the last edit: 14:29 npm test\n shared with shop:b: .*\n M a\.txt +\+1 {2}not committed/,
  );
  expect(await shown(ago(2))).toContain('! passed before the last edit');
});

test('git runs for the selected session and at the end of a turn, and not otherwise', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const more = { checkout: { root: '/', repository: 'x' } };
  let state = fleetOf(['a', 'b', 'c'].map((name) => active(name, undefined, 1, more)));
  const asked = [];
  const source = { run: async ([argv]) => (asked.push(argv[argv.indexOf('-C') + 1]), [{ status: 128, stdout: '' }]) };
  let onFleet;
  const reviews = new Reviews(
    { hosts: [{ name: 'local', source }] },
    { state: () => state, subscribe: (listener) => ((onFleet = listener), () => {}) },
  );
  reviews.subscribe(() => {});
  const [a, b, c] = state.sessions;
  reviews.select(a, false);
  reviews.select(b, false);
  await vi.advanceTimersByTimeAsync(1000);
  reviews.select({ ...b, lastActivity: 1 }, false);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(asked).toEqual(['/home/me/b']);
  state = fleetOf([a, b, finished(c.project, 'Done.', 0, more)]);
  onFleet();
  await vi.advanceTimersByTimeAsync(0);
  expect(asked).toEqual(['/home/me/b', '/home/me/c']);
});

test("gh's pull request and checks are read, and no pull request is no error", async () => {
  const { home, root, source } = repository('true');
  const gh = (script) => writeFileSync(join(home, 'gh'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const statusCheckRollup = [
    { name: 'lint', conclusion: 'SUCCESS' },
    { name: 'e2e', conclusion: '' },
    { context: 'ci', state: 'FAILURE' },
  ];
  gh(`echo '${JSON.stringify({ number: 812, state: 'OPEN', statusCheckRollup })}'`);
  expect(textOf([pullRequestLine(await findPullRequest(source, root))])).toBe('#812 open, checks fail: ci');
  gh('exit 1');
  expect(await findPullRequest(source, root)).toBeUndefined();
});

test.each([
  ['here', undefined],
  ['through a transport', { interactive: (line) => ['sh', '-c', line] }],
])("the user's command runs in the folder, whatever its name, %s", async (_, transport) => {
  const { home, env } = repository('true');
  const folder = join(home, `it's $(a) ; b!`);
  mkdirSync(folder);
  await openShell({ folder, command: 'pwd > "$HOME/where"', windowName: '', transport }, { env }, (run) => run());
  expect(readFileSync(join(home, 'where'), 'utf8')).toBe(`${folder}\n`);
});
