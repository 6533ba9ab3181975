// Work is counted here, not timed.
import { expect, test, vi } from 'vitest';
import type { Adapter } from '../../src/adapters/adapter.ts';
import { nextChange } from '../../src/fleet/next-change.ts';
import { simulate } from '../../src/machine/processes/simulate.ts';
import { decideState } from '../../src/session/decide.ts';
import { jsonLines, rowsOn, sourceWith } from '../support/fleet.ts';
import { plainAgent, watching } from '../support/plain-agent.ts';

vi.mock('../../src/session/decide.ts', { spy: true });

const PATIENT = { timeout: 20_000, interval: 5 };
const pathOf = (id) => `/home/user/.plain/sessions/${id}.jsonl`;
const said = (text) => jsonLines([{ kind: 'prompt', text }]);
const listing = (count) =>
  sourceWith(Object.fromEntries(Array.from({ length: count }, (_, id) => [`.plain/sessions/${id}.jsonl`, said('Go')])));
const held = { holder: 'terminal', because: 'it runs' };
const holding =
  (...ids) =>
  async () => ({
    sessions: new Map(ids.map((id) => [id, { presence: held }])),
    others: { holder: 'nobody', because: 'no process has it' },
  });
const observe = holding('0', '1');
/** No poll comes during a test, so whatever shows was not waiting for one. */
const NO_POLLS = { refreshEvery: 1e9 };
const stateOf = (fleet, id) => fleet.state().sessions.find((state) => state.id === id);

test('an append, or a side file, costs only its own session', async () => {
  const source = listing(300);
  const sideFacts = vi.fn<NonNullable<Adapter['sideFacts']>>(async ({ id }, { files }) => ({
    facts: { title: await files.text(`${pathOf(id)}.title`) },
  }));
  const fleet = watching(source, { adapters: [plainAgent({ observe, sideFacts })], ...NO_POLLS });
  await fleet.settled();
  vi.clearAllMocks();
  source.append(pathOf(0), said('Next'));
  source.write(`${pathOf(7)}.title`, 'Named');
  await fleet.settled();
  expect([stateOf(fleet, '0').session.lastPrompt, stateOf(fleet, '7').session.meta.title]).toEqual(['Next', 'Named']);
  expect([sideFacts.mock.calls.length, vi.mocked(decideState).mock.calls.length]).toEqual([2, 2]);
});

test("a noisy session's row waits, but neither its change of state nor a quiet session's append does", async () => {
  const source = listing(2);
  const read = vi.fn<Adapter['read']>(plainAgent().read);
  const fleet = watching(source, { adapters: [plainAgent({ observe, read })], ...NO_POLLS });
  await fleet.settled();
  const rows = new Set();
  fleet.subscribe(() => rows.add(stateOf(fleet, '0')));
  for (let step = 0; step < 12; step++) {
    read.mockClear();
    source.append(pathOf(0), jsonLines([{ kind: 'reply', text: `Step ${step}` }]));
    await expect.poll(() => read.mock.calls.length, PATIENT).toBe(1);
  }
  source.append(pathOf(1), said('Quiet'));
  await expect.poll(() => stateOf(fleet, '1').session.lastPrompt, PATIENT).toBe('Quiet');
  expect(rows.size).toBe(3);
  source.append(pathOf(0), jsonLines([{ kind: 'call', id: 'q', action: { type: 'question', questions: [] } }]));
  await expect
    .poll(() => stateOf(fleet, '0'), PATIENT)
    .toMatchObject({ verdict: { state: 'waiting' }, session: { lastReply: 'Step 11' } });
});

test("a noisy session's steps are left unread only while it works, and are read before any state is decided", async () => {
  const [source, urgentRecords] = [listing(2), /"turn"/];
  const read = vi.fn<Adapter['read']>(plainAgent().read);
  const flush = vi.fn<() => Promise<void>>();
  const watch = vi.spyOn(source, 'watch');
  const fleet = watching(source, { adapters: [plainAgent({ observe, read, urgentRecords })], ...NO_POLLS });
  await fleet.settled();
  watch.mock.results[0].value.flush = flush;
  const [[, , , { mayWaitUnless }]] = watch.mock.calls;
  const patterns = () => [0, 1].map((id) => mayWaitUnless(pathOf(id)));
  for (let step = 0; step < 4; step++) {
    expect(patterns()).toEqual([undefined, undefined]);
    source.append(pathOf(0), jsonLines([{ kind: 'reply', text: `Step ${step}` }]));
    await fleet.settled();
  }
  expect(patterns()).toEqual([urgentRecords, undefined]);

  flush.mockImplementationOnce(async () => source.append(pathOf(0), jsonLines([{ kind: 'turn', phase: 'completed' }])));
  source.append(pathOf(1), said('Quiet'));
  await expect.poll(() => stateOf(fleet, '0').verdict.state, PATIENT).toBe('idle');
  expect(patterns()).toEqual([undefined, undefined]);
});

test('a first look shows the open sessions without asking about every file', async () => {
  const source = listing(2000);
  const [walk, stat] = [vi.spyOn(source, 'walk'), vi.spyOn(source, 'stat')];
  const fleet = watching(source, { adapters: [plainAgent({ observe: holding('1234') })], showsFirstLook: true });
  await nextChange(fleet);
  expect([fleet.state().hosts[0].link, stateOf(fleet, '1234').verdict.state]).toEqual(['connecting', 'active']);
  expect(walk.mock.calls.flatMap(([roots]) => roots)).not.toContain('/home/user/.plain/sessions');
  expect(stat.mock.calls.flatMap(([paths]) => paths).length).toBeLessThan(100);
  await fleet.settled();
  expect([fleet.state().hosts[0].link, fleet.state().sessions.length]).toEqual(['up', 2000]);
});

test.each([
  ['here', undefined],
  ['on a remote host', { id: 'devbox' }],
])('files with long lines are not all held at once, %s', async (_name, transport) => {
  const long = jsonLines([{ kind: 'reply', text: 'x'.repeat(6 * 2 ** 20) }]);
  const source = sourceWith(Object.fromEntries([0, 1, 2, 3, 4].map((id) => [`.plain/sessions/${id}.jsonl`, long])));
  let [held, most] = [0, 0];
  const adapter = plainAgent({ open: () => ((most = Math.max(most, ++held)), {}), read: () => (held--, []) });
  await rowsOn(source, { hosts: [{ name: 'host', source, transport }], adapters: [adapter] });
  expect([held, most]).toEqual([0, transport ? 2 : 1]);
});

test('an agent that has written nothing is not looked for until a process bears its name', async () => {
  const source = sourceWith({});
  const look = vi.fn<Adapter['observe']>(holding('new'));
  const run = (...argv) => simulate(source, { now: Date.now(), processes: [{ pid: 50, argv, startedAt: 0 }] });
  await run('vim', 'notes.txt');
  expect(await rowsOn(source, { adapters: [plainAgent({ observe: look })] })).toEqual([]);
  expect(look).not.toHaveBeenCalled();
  await run('node', '/opt/plain/cli.js');
  expect(await rowsOn(source, { adapters: [plainAgent({ observe: look })] })).toMatchObject([{ session_id: 'new' }]);
});
