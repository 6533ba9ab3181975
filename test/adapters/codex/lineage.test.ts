import { expect, test } from 'vitest';
import { identify } from '../../../src/adapters/codex/store.ts';
import { jsonLines, rowsOn, sourceWith } from '../../support/fleet.ts';
import { CWD, fixture, ID, meta, pathOf, stamped, uuid } from './records.ts';

const CHILD = uuid(60_000);
const text = (name) => jsonLines(fixture(`lineage/${name}`));
const readsOf = ({ hotspots }) => hotspots.map(({ path }) => path.slice(CWD.length + 1));
const withParent = (name, id = CHILD) => rowsOn(sourceWith({ [pathOf(ID)]: text('parent'), [pathOf(id)]: text(name) }));
const childIn = (rows) => rows.find(({ session_id }) => session_id === CHILD);

test('a fork that refers to its parent has its words and plan up to that point, and none of its usage or reads', async () => {
  expect(childIn(await withParent('fork-refers-to-its-parent'))).toMatchObject({
    forked_from: ID,
    last_user: 'Sketch the page',
    last_agent: 'A list.',
    todos: [{ text: 'Sketch' }],
    tokens: null,
    hotspots: [],
  });
});

test('a fork that copied its parent counts only its own work, though that began at once', async () => {
  const fork = childIn(await withParent('fork-copies-its-parent'));
  expect(fork).toMatchObject({
    forked_from: ID,
    last_user: 'Try a grid',
    todos: [{ text: 'Sketch' }],
    tokens: { input: 100 },
  });
  expect(readsOf(fork)).toEqual(['grid.js']);
});

test('a copy whose turns have no timed ids ends at the first pause', async () => {
  const records = fixture('lineage/fork-copies-its-parent').map((record) => ({
    ...record,
    payload: { ...record.payload, turn_id: undefined },
  }));
  const own = stamped(
    records.splice(-7).map(({ type, payload }) => ({ type, payload })),
    65_000,
  );
  const [fork] = await rowsOn(sourceWith({ [pathOf(CHILD)]: jsonLines([...records, ...own]) }));
  expect([fork.tokens.input, readsOf(fork)]).toEqual([100, ['grid.js']]);
});

test("a subagent's inherited prefix counts for nothing", async () => {
  const [parent, ...others] = await withParent('subagent-inherits-a-prefix');
  expect(others).toEqual([]);
  expect(parent.subagents).toMatchObject([
    { title: 'audit', forked_from: null, last_user: 'Audit it', todos: [], tokens: { input: 100 } },
  ]);
  expect(readsOf(parent.subagents[0])).toEqual(['lock.json']);
});

test('an internal source marks a child of the session', async () => {
  expect(await withParent('internal-source-is-a-child')).toMatchObject([
    { session_id: ID, subagents: [{ session_id: CHILD }] },
  ]);
});

test('a reverted thread is one session, less the turn that was superseded', async () => {
  const rows = await withParent('revert-supersedes-a-turn', `${ID}_${CHILD}`);
  expect(rows).toMatchObject([{ session_id: ID, forked_from: null, last_user: 'Add a sort', tokens: { input: 200 } }]);
  expect(readsOf(rows[0])).toEqual(['list.js', 'sort.js']);
});

test('a missing parent or a cycle breaks nothing', async () => {
  const [a, b] = [uuid(1), uuid(2)];
  const rows = await rowsOn(
    sourceWith({
      [pathOf(CHILD)]: text('fork-refers-to-its-parent'),
      [pathOf(a)]: jsonLines(stamped([meta({ id: a, parent_thread_id: b })])),
      [pathOf(b)]: jsonLines(stamped([meta({ id: b, parent_thread_id: a })])),
    }),
  );
  expect(rows.map(({ session_id }) => session_id).sort()).toEqual([a, b, CHILD]);
});

test("of a thread's files, an active one beats an archived one, a later revert an earlier, and plain text an archive", () => {
  const name = (folder, time, ids, packed = '') => `${folder}/rollout-2026-03-01T${time}-${ids}.jsonl${packed}`;
  const worstFirst = [
    name('archived_sessions', '10-00-00', ID),
    name('sessions/2026/03/01', '10-00-00', ID, '.zst'),
    name('sessions/2026/03/01', '10-00-00', ID),
    name('sessions/2026/03/01', '10-01-00', `${ID}_${uuid(1)}`, '.zst'),
    name('sessions', '10-02-00', `${ID}_${uuid(2)}`),
  ].map((path) => identify(path));
  const ranks = worstFirst.map(({ rank }) => rank);
  expect(new Set(worstFirst.map(({ id }) => id))).toEqual(new Set([ID]));
  expect([...new Set(ranks)].sort((a, b) => (a < b ? -1 : 1))).toEqual(ranks);
});

test.each(['history.jsonl', 'sessions/notes.jsonl', `sessions/rollout-2026-03-01T10-00-00-${ID}.jsonl.tmp`])(
  '%s is no transcript',
  (path) => {
    expect(identify(path)).toBeUndefined();
  },
);
