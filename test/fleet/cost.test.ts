// Work is counted here, not timed.
import { expect, test, vi } from 'vitest';
import type { Adapter } from '../../src/adapters/adapter.ts';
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
const observe = async () => ({
  sessions: new Map(['0', '1'].map((id) => [id, { presence: held }])),
  others: { holder: 'nobody', because: 'no process has it' },
});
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
