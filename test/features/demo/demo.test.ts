import { expect, test } from 'vitest';
import { adapters } from '../../../src/adapters/index.ts';
import { demoHosts } from '../../../src/features/demo/index.ts';
import * as resting from '../../../src/features/demo/stories/resting.ts';
import * as waiting from '../../../src/features/demo/stories/waiting.ts';
import * as working from '../../../src/features/demo/stories/working.ts';
import { withSubagents } from '../../../src/session/state.ts';
import { loadFleet, watchFleet } from '../../../src/fleet/open.ts';
import { toRows } from '../../../src/session/row.ts';

const START = Date.UTC(2026, 5, 1, 14, 32);
const since = 3 * 24 * 3_600_000;

/** The fleet as a one-shot command would find it, so many seconds into the demo. */
async function statesAt(second, start = START) {
  let clock = start;
  const now = () => clock;
  const hosts = await demoHosts(adapters, now);
  clock += second * 1000;
  await Promise.all(hosts.map(({ source }) => source.advance()));
  const fleet = await loadFleet({ hosts, adapters, since, now });
  fleet.close();
  return fleet.state().sessions;
}

const label = ({ project, session }) => (project === 'shop' ? `shop:${session.meta.title}` : project);
const standing = ({ verdict }) => verdict.request?.kind ?? verdict.state;
const standings = (states) => Object.fromEntries(states.map((state) => [label(state), standing(state)]));

const OPENING = {
  'billing-api': 'approve',
  'design-sys': 'approve',
  'shop:coupons': 'answer',
  payments: 'plan',
  mobile: 'error',
  'shop:release': 'active',
  'shop:e2e': 'active',
  etl: 'active',
  website: 'active',
  search: 'active',
  auth: 'active',
  'ios-app': 'active',
  docs: 'idle',
  infra: 'idle',
  notebooks: 'done',
  trainer: 'done',
  parser: 'idle',
  locales: 'idle',
  invoices: 'done',
  icons: 'done',
};
const TENTH_SECOND = { ...OPENING, 'shop:release': 'approve', etl: 'idle', website: 'idle' };

test('each story is played once, and each vendor that keeps files plays one', async () => {
  // The demo writes text files, and these keep a database.
  expect(adapters.filter(({ demo }) => !demo).map(({ vendor }) => vendor)).toEqual(['opencode', 'kilo', 'goose']);
  const playing = adapters.filter(({ demo }) => demo);
  const casts = await Promise.all(playing.map(async (adapter) => (await adapter.demo()).stories));
  expect(casts.flat().sort()).toEqual(Object.keys({ ...waiting, ...working, ...resting }).sort());
  expect(casts.filter((stories) => stories.length === 0)).toEqual([]);
});

test('it opens on every state and every kind of request', async () => {
  const states = await statesAt(0);
  expect(standings(states)).toEqual(OPENING);
  const named = (name) => states.find((state) => label(state) === name);
  expect(named('design-sys').verdict.request.action.changes[0].diff).toContain('+  --text-muted: #4b5563;');
  expect(named('auth').subagents.map(standing)).toEqual(['active', 'active']);

  const [billing] = toRows([named('billing-api')]);
  expect(billing).toMatchObject({
    source: 'devbox',
    branch: 'fix/double-charge',
    needs: expect.stringContaining('prisma migrate'),
  });
  expect(billing.todos.map(({ status }) => status)).toEqual(['completed', 'completed', 'in_progress', 'pending']);
  expect(billing.hotspots[0]).toMatchObject({ path: '/home/demo/src/billing-api/src/webhooks/retry.ts', reads: 7 });
});

test('it opens on the concerns that its stories mean to show, and names sessions by their worktrees', async () => {
  const states = await statesAt(0);
  const concerns = states.flatMap(({ project, concerns }) => concerns.map(({ kind }) => `${project} ${kind}`));
  expect(concerns.sort()).toEqual(['invoices crashed', 'parser failing', 'search looping']);
  expect(states.flatMap(({ checkout }) => checkout?.worktree ?? []).sort()).toEqual(['shop-coupons', 'shop-release']);
});

test('an approved command is active, and then its turn ends', async () => {
  expect(standings(await statesAt(55))['billing-api']).toBe('active');
  expect(standings(await statesAt(80))).toMatchObject({
    'billing-api': 'idle',
    'shop:release': 'idle',
    'ios-app': 'idle',
  });
});

test.for([0, 10, 33, 55, 89])('at second %i every record is understood and every state is certain', async (second) => {
  const doubtful = withSubagents(await statesAt(second)).filter(
    ({ session, verdict }) =>
      session.badLines > 0 || Object.keys(session.unknownRecords).length > 0 || !verdict.certain,
  );
  expect(doubtful.map(label)).toEqual([]);
});

test('ids are the same on another day', async () => {
  const ids = async (start) =>
    withSubagents(await statesAt(0, start))
      .map(({ id }) => id)
      .sort();
  expect(await ids(START + 86_456_789)).toEqual(await ids(START));
});

test('a watched demo moves on by itself, and starts over', async () => {
  let clock = START;
  const now = () => clock;
  const fleet = watchFleet({ hosts: await demoHosts(adapters, now), adapters, since, now, refreshEvery: 20 });
  const comesTo = (expected) =>
    expect.poll(() => standings(fleet.state().sessions), { timeout: 30_000 }).toEqual(expected);
  try {
    await comesTo(OPENING);
    clock = START + 10_000;
    await comesTo(TENTH_SECOND);
    clock = START + 90_000;
    await comesTo(OPENING);
    const afresh = toRows(await statesAt(0, clock));
    await expect.poll(() => toRows(fleet.state().sessions), { timeout: 30_000 }).toEqual(afresh);
  } finally {
    fleet.close();
  }
});
