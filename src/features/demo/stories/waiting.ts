import type { DemoTool } from '../../../adapters/demo.ts';
import {
  approve,
  at,
  call,
  during,
  edit,
  MINUTE,
  passes,
  plan,
  prompt,
  read,
  remark,
  reply,
  result,
  run,
  times,
  type Story,
} from '../script.ts';

const billingPlan = plan(
  'Reproduce the double charge in a test',
  'Add an idempotency key to webhook_events',
  'Apply the migration on staging',
  'Replay the failed events',
);
const migrate: DemoTool = {
  type: 'run',
  command:
    'pnpm prisma migrate deploy --schema prisma/billing.prisma && psql $STAGING_URL -c "TRUNCATE webhook_events"',
  reason: 'The migration needs network access to reach the staging database.',
  asks: true,
};

export const billing: Story = {
  remote: true,
  project: 'billing-api',
  branch: 'fix/double-charge',
  script: [
    ...during(
      -41 * MINUTE,
      -7 * MINUTE,
      prompt('fix the webhook double charge, and try it on staging before you open the PR'),
      billingPlan(0),
      read('package.json', 1, 48),
      read('src/webhooks/retry.ts', 1, 260),
      read('src/ledger/post.ts', 1, 150),
      read('test/webhooks.test.ts', 1, 120),
      run('rg -n idempotency src', 'src/ledger/post.ts:41:  // no idempotency check yet\n'),
      run('pnpm test webhooks', `FAIL charges once: expected 1 charge, got 2\n${passes(63)}`, 1),
      billingPlan(1),
      read('prisma/billing.prisma', 1, 140),
      read('src/webhooks/retry.ts', 121, 260),
      read('src/webhooks/retry.ts', 101, 240),
      edit(
        'src/webhooks/retry.ts',
        '  await charge(event);',
        '  if (await alreadySeen(event.id)) return;\n  await charge(event);',
      ),
      read('src/webhooks/retry.ts', 121, 410),
      { kind: 'compaction' },
      times(3, () => [...read('src/webhooks/retry.ts', 121, 260), ...read('prisma/billing.prisma', 1, 140)]),
      read('src/ledger/post.ts', 1, 150),
      edit('prisma/billing.prisma', '  id String @id', '  id String @id\n  idempotencyKey String @unique'),
      run('pnpm test webhooks', passes(64)),
      billingPlan(2),
      remark('Tests pass. Applying the migration next.'),
      call(migrate),
    ),
    ...at(50, approve(migrate)),
    ...at(62, result(migrate, 'Applied 1 migration.\n'), billingPlan(3)),
    ...during(
      65,
      75,
      run('pnpm replay --failed', 'Replayed 31 events.\n'),
      billingPlan(4),
      reply('Staging charges each event once.'),
    ),
  ],
};

const releasePlan = plan('Bump the version', 'Rebuild from a clean tree', 'Deploy');
const forcePush: DemoTool = {
  type: 'run',
  command: 'rm -rf dist && git push --force',
  reason: 'Drop the stale build',
  asks: true,
};

export const release: Story = {
  project: 'shop',
  worktree: 'release',
  branch: 'release',
  title: 'release',
  script: [
    ...during(
      -6 * MINUTE,
      -10,
      prompt('clean up and redeploy'),
      releasePlan(0),
      read('package.json', 1, 60),
      edit('package.json', '  "version": "4.1.0",', '  "version": "4.2.0",'),
      releasePlan(1),
    ),
    ...at(5, call(forcePush)),
    ...at(30, approve(forcePush)),
    ...during(
      38,
      42,
      result(forcePush, 'release -> release (forced update)\n'),
      releasePlan(3),
      reply('4.2.0 is live.'),
    ),
  ],
};

export const coupons: Story = {
  project: 'shop',
  worktree: 'coupons',
  branch: 'coupons',
  title: 'coupons',
  script: during(
    -5 * MINUTE,
    -MINUTE,
    prompt('add a coupon field'),
    plan('Settle the pricing rules', 'Add the column', 'Validate codes', 'Show the field', 'Test the totals')(0),
    read('package.json', 1, 60),
    times(2, () => read('src/cart/totals.ts', 1, 180)),
    call({
      type: 'question',
      question: 'Should coupons stack with sale prices?',
      options: ['Stack them', 'Apply only the better discount', 'Refuse coupons during a sale'],
      asks: true,
    }),
  ),
};

export const tokens: Story = {
  project: 'design-sys',
  script: during(
    -4 * MINUTE,
    -3 * MINUTE,
    prompt('raise the contrast of muted text to pass AA'),
    read('src/tokens.css', 1, 90),
    call({
      type: 'edit',
      path: 'src/tokens.css',
      before: '  --text-muted: #9ca3af;\n  --text-hint: #d1d5db;',
      after: '  --text-muted: #4b5563;\n  --text-hint: #6b7280;',
      asks: true,
    }),
  ),
};

export const refunds: Story = {
  project: 'payments',
  branch: 'partial-refunds',
  script: during(
    -9 * MINUTE,
    -40,
    prompt('plan partial refunds, but change nothing yet'),
    read('src/refunds.ts', 1, 210),
    read('src/gateway.ts', 40, 160),
    call({
      type: 'proposal',
      plan: '# Partial refunds\n\n1. Store an amount on each refund.\n2. Refuse more than what remains of the charge.\n3. Send the amount to the gateway.',
      asks: true,
    }),
  ),
};
