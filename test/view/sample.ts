// A fleet with something of everything.
import { active, ago, failed, finished, LOCAL, NOW, ran, shell, waiting } from '../support/states.ts';

export const plan = (done, ...texts) => ({
  kind: 'plan',
  todos: texts.map((text, at) => ({ text, status: at < done ? 'completed' : at === done ? 'in_progress' : 'pending' })),
});

const read = (path, from, to) => ({ type: 'read', path, lines: from && { from, to } });
const reads = (count, action, minutes) =>
  Array.from({ length: count }, (_, n) => ran(`read-${n}`, action, ago(minutes), { output: 'x'.repeat(7000) })).flat();
export const edit = (path, diff) => ({ type: 'edit', changes: [{ change: 'update', path, diff }] });

export const MIGRATION =
  'pnpm prisma migrate deploy --schema prisma/billing.prisma && psql $STAGING_URL -c "TRUNCATE webhook_events"';

const billing = waiting('billing-api', shell(MIGRATION), 7, {
  host: 'devbox',
  reason: 'The migration needs network access.',
  pane: { socket: '/tmp/tmux', id: '%1', address: 'pay:2.1', windowName: 'pay' },
  meta: {
    branch: 'fix/double-charge',
    model: 'gpt-5',
    version: '0.99.0',
    approvalMode: 'on-request',
    contextWindow: 200_000,
  },
  before: [
    plan(2, 'Reproduce the double charge', 'Add an idempotency key', 'Apply the migration', 'Replay the failed events'),
    ...reads(2, read('src/retry.ts', 1, 120), 38),
    ...ran('t1', shell('pnpm test webhooks'), ago(30), {
      outcome: 'failed',
      exitCode: 1,
      output: 'running\nError: charged twice',
      at: ago(30) + 12_000,
    }),
    ...ran('e1', edit('src/ledger.ts', '@@\n-old\n+new\n+newer'), ago(23)),
    { kind: 'compaction', at: ago(18) },
    ...reads(4, read('src/retry.ts', 121, 260), 17),
    ...reads(1, read('package.json'), 15),
    ...ran('d1', shell('rm -rf node_modules'), ago(12), { outcome: 'declined' }),
    ...ran('c1', shell('git commit -m "Add the key"'), ago(9), { output: '[fix 3f2a1bc] Add the key\n' }),
    {
      kind: 'usage',
      tokens: { input: 1_250_000, cached: 1_100_000, output: 14_000 },
      request: { contextTokens: 122_000 },
    },
    { kind: 'reply', text: 'Tests pass. Applying the migration next.', at: ago(8) },
  ],
});

const claude = { vendor: 'claude', home: '/home/me/.claude' };
const question = {
  type: 'question',
  questions: [{ text: 'Should coupons stack with sale prices?', options: ['Yes', 'No'] }],
};

export const sessions = [
  billing,
  waiting('shop', shell('rm -rf dist && git push --force'), 3, {
    id: 'release',
    checkout: { root: '/home/me/shop-release', repository: 'shop', worktree: 'shop-release' },
    ...claude,
  }),
  waiting('shop', question, 1, {
    id: 'coupons',
    meta: { branch: 'coupons' },
    checkout: { root: '/home/me/coupons', repository: 'shop', worktree: 'coupons' },
    ...claude,
  }),
  failed('mobile', 'rate limit reached, resets 15:00', 8, claude),
  finished('etl', 'Merged **412** duplicates; tests pass.', 11, { host: 'devbox', before: [plan(2, 'Find', 'Merge')] }),
  active('search', read('src/index.rs'), 26, { host: 'devbox', before: reads(18, read('src/index.rs'), 26) }),
  active('auth', { type: 'delegate', task: 'move the store' }, 2, {
    ...claude,
    subagents: [
      active('auth', edit('store.ts', '+x'), 1, { id: 'child-1', meta: { title: 'store' }, ...claude }),
      finished('auth', 'Found 3 callers.', 1, {
        id: 'child-2',
        meta: { title: 'scout' },
        holder: 'background',
        ...claude,
      }),
    ],
  }),
  finished('docs', 'Published.', 90),
  finished('infra', 'Nothing to change.', 200, { holder: 'nobody' }),
  finished('notebooks', 'Cleared the outputs.', 3000, { holder: 'nobody' }),
];

const devbox = { ...LOCAL, name: 'devbox', transport: { program: 'ssh', checkCommand: 'ssh devbox true' } };
export const usual = { hosts: [LOCAL, devbox], fresh: ['etl'] };

const outage = {
  reason: 'timeout',
  message: 'connection timed out',
  detail: 'ssh: connect to host devbox port 22: Connection timed out',
  since: ago(3),
  tries: 4,
  nextTryAt: NOW + 22_000,
};
export const hostsWithOutage = [LOCAL, { ...devbox, link: 'down', outage }];
export const staleSessions = sessions.map((state) => ({ ...state, stale: state.host === 'devbox' }));
