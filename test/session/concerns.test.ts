import { describe, expect, test } from 'vitest';
import { ConcernTracker } from '../../src/fleet/concerns.ts';
import { decideConcerns, DEFAULT_STALLED_AFTER_MS } from '../../src/session/concerns.ts';
import { closingQuestion } from '../../src/session/question.ts';
import { classify } from '../../src/shell/classify.ts';
import { loadMoment, momentNames, replay } from '../support/replay.ts';
import { active, ago, finished, NOW, ran, shell, waiting } from '../support/states.ts';

const concernsOf = (state, ...others) =>
  decideConcerns(state, {
    now: NOW,
    stalledAfterMs: DEFAULT_STALLED_AFTER_MS,
    open: [state, ...others],
    labelOf: ({ project, vendor }) => `${project}:${vendor}`,
  });
const kindsOf = (...states) => concernsOf(...states).map(({ kind }) => kind);
const edit = (path) => ({ type: 'edit', changes: [{ change: 'update', path, diff: '-a\n+b' }] });
const fails = (command, output) => ran('run', shell(command), ago(1), { outcome: 'failed', exitCode: 1, output });
const passes = (command, output = '') => ran('run', shell(command), ago(1), { output });
const times = (count, events) => Array.from({ length: count }, (_, at) => events(at)).flat();
const working = (before) => active('shop', undefined, 2, { before });

describe('crashed', () => {
  test('names what it was doing', () => {
    expect(concernsOf(active('shop', edit('cart.js'), 5, { holder: 'nobody' }))).toEqual([
      { kind: 'crashed', text: 'stopped in mid-turn, editing cart.js', since: ago(5) },
    ]);
  });

  test.for(momentNames().filter((name) => /killed|quit|exited|gone|clear/.test(name)))('at %s', async (name) => {
    const crashes = (await replay(name)).filter(({ concerns }) => concerns.some(({ kind }) => kind === 'crashed'));
    // An agent that is asked to stop says so in its transcript. These were all stopped by SIGKILL.
    // Goose says nothing either way, which docs/agents.md lists as a limit.
    expect(crashes).toHaveLength(/^(?!goose\/).*\/(newer-)?killed$/.test(name) ? 1 : 0);
  });

  test.for(momentNames().filter((name) => /\/(taken-back|interrupted|denied)$/.test(name)))(
    'is not raised by quitting after %s',
    async (name) => {
      const rows = await replay(name, (moment) => {
        Object.assign(moment, { processes: [], locks: {} });
        // These two remove their process's file as they quit.
        moment.files = moment.files.filter(({ path }) => !/\.(claude|qwen)\/sessions\//.test(path));
      });
      expect(rows.map(({ concerns }) => concerns)).toEqual(loadMoment(name).truths.map(() => []));
    },
  );
});

describe('looping', () => {
  const flip = (output) => (at) => [...ran('edit', edit('a.js'), ago(1)), ...fails('npm test', output(at))];

  test('is the same failure with edits between, whatever each run took', () => {
    const before = times(
      8,
      flip((at) => `1 failed in ${at * 37}ms at 10:00:0${at}`),
    );
    expect(concernsOf(working(before))).toMatchObject([{ text: 'npm test has failed the same way 8 times' }]);
  });

  test.for([
    [
      'two failures in turn',
      times(
        8,
        flip((at) => `got ${at % 2}`),
      ),
      true,
    ],
    ['a failure behind a pipe', times(5, () => passes('npm test | tail', '2 failed')), true],
    ['an edit that is refused each time', times(5, () => ran('e', edit('a.js'), ago(1), { outcome: 'failed' })), true],
    ['the same reads', times(5, () => [...passes('cat a.js', 'a'), ...ran('e', edit('b.js'), ago(1))]), true],
    [
      'four of the same failure',
      times(
        4,
        flip(() => 'no'),
      ),
      false,
    ],
    [
      'failures that change',
      times(
        9,
        flip((at) => `${9 - at} failed`),
      ),
      false,
    ],
    ['reads of a file that changes', times(9, (at) => passes('cat a.js', `v${at}`)), false],
    [
      'a loop that ends in a pass',
      [
        ...times(
          8,
          flip(() => 'no'),
        ),
        ...passes('npm test'),
      ],
      false,
    ],
    [
      'a loop that it has left',
      [
        ...times(
          8,
          flip(() => 'no'),
        ),
        ...times(12, (at) => passes(`touch ${at}`)),
      ],
      false,
    ],
    [
      'a loop before the last prompt',
      [
        ...times(
          8,
          flip(() => 'no'),
        ),
        { kind: 'prompt', text: 'Hint' },
      ],
      false,
    ],
    [
      'polling with the wait in a call of its own',
      times(9, () => [...passes('sleep 30'), ...passes('cat log', 'a')]),
      false,
    ],
    ['a test that waits for its server first', times(5, () => fails('sleep 1 && npm test', 'no')), true],
    ...[
      (at) => `thread 'sum' (${9 ** at}) panicked at src/lib.rs:4:9`,
      (at) => `Time: 00:00.0${at}, Memory: ${at}.00 MB`,
      (at) => `No such file: /tmp/pytest-of-me/pytest-${at}/test_a0/x`,
      (at) => `Finished in 0.${at}s, ${at}1.5 runs/s`,
      (at) => `order 0000000${at}-1111-4111-8111-111111111111 is unpaid`,
      (at) => `1 failed \x1b[2m${at}ms\x1b[22m`,
    ].map((output) => [`runs that say ${JSON.stringify(output(1))}`, times(6, flip(output)), true]),
    ['polling', times(9, () => fails('sleep 30; gh pr checks', 'pending')), false],
  ])('%s', ([, before, isLoop]) => expect(kindsOf(working(before))).toEqual(isLoop ? ['looping'] : []));

  test("a subagent's loop is its parent's", () => {
    const subagents = [
      working(
        times(
          5,
          flip(() => 'no'),
        ),
      ),
    ];
    expect(kindsOf(active('parent', undefined, 2, { subagents }))).toEqual(['looping']);
  });
});

describe('stalled', () => {
  test('is ten silent minutes with no command running', () => {
    expect(kindsOf(active('shop', undefined, 10))).toEqual(['stalled']);
    expect(kindsOf(active('shop', undefined, 9))).toEqual([]);
    expect(kindsOf(active('shop', shell('make'), 90))).toEqual([]);
    expect(kindsOf(waiting('shop', shell('make'), 90))).toEqual([]);
  });

  test('does not count the time that an approval took, and says when it is next due', () => {
    const call = { type: 'mcp', server: 'crm', tool: 'sync', input: {} };
    const tracker = new ConcernTracker();
    tracker.apply([waiting('shop', call, 40)], NOW, 60_000);
    const approved = active('shop', call, 40);
    expect(tracker.apply([approved], NOW, 60_000)[0]).toBe(approved);
    expect(tracker.nextChangeAt).toBe(NOW + 60_000);
    expect(tracker.apply([approved], NOW + 60_000, 60_000)[0].concerns).toMatchObject([{ kind: 'stalled' }]);
  });
});

describe('overlap', () => {
  const editor = (id, action, minutes, { cwd = '/home/me/shop', ...more } = {}) =>
    finished('shop', 'Done.', minutes, { id, meta: { cwd }, before: ran('e', action, ago(minutes)), ...more });
  const first = editor('first', edit('src/auth.js'), 3);

  test('is one file that two open sessions have changed, by any means', () => {
    const second = editor('second', shell("sed -i 's/a/b/' auth.js"), 1, { cwd: '/home/me/shop/src' });
    expect(concernsOf(first, second)).toEqual([
      { kind: 'overlap', text: 'editing src/auth.js, and so is shop:codex', since: ago(1) },
    ]);
    expect(kindsOf(second, first)).toEqual(['overlap']);
  });

  test.for([
    ['another file', editor('second', edit('src/cart.js'), 1)],
    ['another worktree', editor('second', edit('src/auth.js'), 1, { cwd: '/home/me/shop/.trees/a' })],
    ['an edit of long ago', editor('second', edit('src/auth.js'), 31)],
    ['a read', editor('second', shell('cat src/auth.js'), 1)],
  ])('is not %s', ([, second]) => expect(kindsOf(first, second)).toEqual([]));

  test("is an edit that a failing test follows, and one in a worktree inside the agent's home", () => {
    const before = fails("sed -i 's/a/b/' src/auth.js && npm test", '1 failed');
    expect(kindsOf(first, editor('second', undefined, 1, { before }))).toEqual(['overlap']);
    const inHome = (id, path, cwd?) => editor(id, edit(path), 1, { cwd });
    const [cwd, notes] = ['/home/me/.codex/worktrees/a/shop', '/home/me/.codex/notes.md'];
    expect(kindsOf(inHome('a', 'a.js', cwd), inHome('b', 'a.js', cwd))).toEqual(['overlap']);
    expect(kindsOf(inHome('a', notes), inHome('b', notes))).toEqual([]);
  });

  test('is not a temporary file, nor a formatter run or a build cleared by both', () => {
    for (const action of [edit('/tmp/notes.md'), shell('npm run format'), shell('rm -rf dist')])
      expect(kindsOf(editor('a', action, 1), editor('b', action, 1))).toEqual([]);
  });

  test('ends when either session closes, and keeps its time while it lasts', () => {
    const tracker = new ConcernTracker();
    const look = (second) => tracker.apply([first, second], NOW, Infinity).map(({ concerns }) => concerns[0]?.since);
    expect(look(editor('second', edit('src/auth.js'), 2))).toEqual([ago(2), ago(2)]);
    expect(look(editor('second', edit('src/auth.js'), 1))).toEqual([ago(2), ago(2)]);
    expect(look(editor('second', edit('src/auth.js'), 1, { holder: 'nobody' }))).toEqual([undefined, undefined]);
  });
});

test.for([
  [85, 'terminal', ['context']],
  [84, 'terminal', []],
  [99, 'nobody', []],
])('context at %i%%, held by %s', ([percent, holder, kinds]) => {
  const before = [{ kind: 'usage', tokens: {}, request: { contextTokens: percent } }];
  expect(kindsOf(finished('shop', 'Done.', 1, { before, holder, meta: { contextWindow: 100 } }))).toEqual(kinds);
});

describe('failing', () => {
  test.for([
    ['a failed run', fails('npm test', ''), true],
    ['a failed run, then other work', [...fails('pytest -q', ''), ...passes('git status')], true],
    ['a failure that a pipe hides', passes('cargo test 2>&1 | tail', 'test result: FAILED. 1 passed'), true],
    ['a coloured failure behind a pipe', passes('npx jest | tail', 'Tests: \x1b[31m1 failed\x1b[39m, 2 total'), true],
    ['a compiler behind a pipe', passes('go build ./... 2>&1 | head', 'a.go:4:2: undefined: x'), true],
    ['an error in collection', passes('pytest | tail', '== 1 error in 0.1s =='), true],
    ['a run over two lines', fails('pytest \\\n  tests/', ''), true],
    ['a failure that stops a chain', fails('npm test && git push', 'AssertionError'), true],
    ['a pass, then a push that fails', fails('npm test && git push', '12 passed\nrejected'), false],
    ['a pass that names a failure', passes('npm test | tail', '✓ locks after 3 failed logins\n1 passed'), false],
    [
      'a failure, then a remark that seemed to end the turn',
      [...fails('npm test', ''), { kind: 'turn', phase: 'completed' }, ...passes('git status')],
      true,
    ],
    ['a pass behind a pipe', passes('npm test | tail', '12 passed, 0 failed'), false],
    ['a pass, then a search that finds nothing', fails('npm test | grep FAIL', ''), false],
    ['a failure that was mended', [...fails('npm test', ''), ...passes('npm test')], false],
    ['another command that failed', fails('grep -r coupon .', ''), false],
    ['a run that was declined', ran('run', shell('npm test'), ago(1), { outcome: 'declined' }), false],
    [
      'an earlier turn',
      [...fails('make', ''), { kind: 'turn', phase: 'completed' }, { kind: 'prompt', text: 'Why' }],
      false,
    ],
  ])('after %s', ([, before, isFailing]) => {
    expect(kindsOf(finished('shop', 'All tests pass.', 1, { before }))).toEqual(isFailing ? ['failing'] : []);
  });

  test('is not raised while the turn goes on', () => expect(kindsOf(working(fails('npm test', '')))).toEqual([]));

  test.for([
    'npm run test:unit',
    'cd api && uv run pytest',
    'python3 -m unittest',
    'CI=1 npx vitest run',
    './gradlew build',
    'sh test.sh',
    'node --test',
    'make -j8',
    'timeout 60 go test ./...',
    'python manage.py test shop',
    'php artisan test',
    'docker compose run --rm -e CI=1 web pytest',
    'docker exec -it web npm test',
  ])('%s is a run', (command) => expect(classify(command, '/').checks).toBe(true));

  test.for([
    'npm install test',
    'test -f a',
    'cat test.sh',
    'git commit -m "npm test"',
    'npx eslint .',
    'make clean',
    'pytest --version',
    'go run .',
    'python manage.py migrate',
    'docker compose run pytest ls',
  ])('%s is no run', (command) => expect(classify(command, '/').checks).toBeUndefined());
});

describe('question', () => {
  test.for([
    ['I added the table.\n\nIt is ready. Should coupons stack?', 'Should coupons stack?'],
    ['**Which do you prefer?**\r\n\r\n1. Postgres\r\n2. SQLite\r\n', 'Which do you prefer?'],
    ['Want me to open the PR? Just say so.', 'Want me to open the PR?'],
    ['Shall I pin it, e.g. to `v1.2`? 🙂', 'Shall I pin it, e.g. to `v1.2`?'],
    ['Postgres or SQLite?\n\n1. Postgres\n2. SQLite', 'Postgres or SQLite?'],
    ['This drops the table. Drop it? (y/n)', 'Drop it?'],
    ['Done.\n\n_Ship it?_', 'Ship it?'],
    ['できました。続けますか？', '続けますか？'],
    [`${'A long report. '.repeat(2000)}Go on?`, 'Go on?'],
    ['Why did it fail? The cache was stale.', undefined],
    ['Done. Is there anything else you need?', undefined],
    ['Use this:\n```js\nconst a = b ?\n```', undefined],
    ['## Which should you use?\nPostgres.', undefined],
    ['It prints "Are you sure?"', undefined],
    [`Do you need it? ${'Probably not, and here is why. '.repeat(9)}`, undefined],
  ])('in reply %#', ([reply, question]) => expect(closingQuestion(reply)).toBe(question));

  test('is the concern of a finished turn only', () => {
    expect(concernsOf(finished('shop', 'Ready. Ship it?', 1))).toMatchObject([{ kind: 'question', text: 'Ship it?' }]);
    expect(kindsOf(working([{ kind: 'reply', text: 'Ship it?' }]))).toEqual([]);
  });
});
