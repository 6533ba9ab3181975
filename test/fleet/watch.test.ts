import { expect, test, vi } from 'vitest';
import { toRows } from '../../src/fleet/row.ts';
import { Unreachable } from '../../src/source/source.ts';
import { jsonLines, rowsOn, sourceWith } from '../support/fleet.ts';
import { filler, plainAgent, watching } from '../support/plain-agent.ts';
import { storedFrame } from '../support/zstd.ts';

const PATH = '/home/user/.plain/sessions/a.jsonl';
const said = (text) => jsonLines([{ kind: 'prompt', text }]);
const starting = (text) => sourceWith({ '.plain/sessions/a.jsonl': text });
const eventually = (look) => expect.poll(look, { timeout: 20_000, interval: 5 });
const prompts = (fleet) => eventually(() => fleet.state().sessions.map(({ session }) => session.lastPrompt));

test.each([
  ['appended to', (source) => source.append(PATH, said('Next')), ['Next']],
  ['truncated', (source) => source.write(PATH, said('X')), ['X']],
  ['rewritten longer', (source) => source.write(PATH, `${said('Other')}\n\n`), ['Other']],
  ['replaced', (source) => source.replace(PATH, said('Fresh')), ['Fresh']],
  ['deleted', (source) => source.remove(PATH), []],
  [
    'archived',
    (source) => (source.write(PATH.replace('sessions', 'archive'), said('Moved')), source.remove(PATH)),
    ['Moved'],
  ],
  [
    'compressed',
    (source) => (source.write(`${PATH}.zst`, storedFrame(said('Packed'))), source.remove(PATH)),
    ['Packed'],
  ],
])('a file that is %s while it is watched', async (_name, change, after) => {
  const source = starting(said('First'));
  const fleet = watching(source);
  await prompts(fleet).toEqual(['First']);
  change(source);
  await prompts(fleet).toEqual(after);
});

test('a file that is unreadable for a while is an error for that while', async () => {
  const source = starting(said('First'));
  const fleet = watching(source);
  await fleet.settled();
  source.setReadable(PATH, false);
  source.append(PATH, said('Next'));
  await eventually(() => fleet.state().sessions[0].verdict.state).toBe('error');
  source.setReadable(PATH, true);
  await eventually(() => fleet.state().sessions[0]).toMatchObject({
    verdict: { state: 'active' },
    session: { lastPrompt: 'Next' },
  });
});

test('a resumed session in an old file shows, and so do old ones on request', async () => {
  const source = sourceWith({});
  for (const path of [PATH, PATH.replace('a.jsonl', 'b.jsonl')]) source.write(path, said('Long ago'), 1000);
  const fleet = watching(source, { since: 86_400_000 });
  await fleet.settled();
  expect(fleet.state()).toMatchObject({
    sessions: [],
    hosts: [{ link: 'up', homes: [{ exists: true, transcripts: 2, older: 2 }] }],
  });
  source.append(PATH, said('Again'));
  await prompts(fleet).toEqual(['Again']);
  fleet.setSince(Infinity);
  await prompts(fleet).toEqual(['Again', 'Long ago']);
});

test('a long file shows by its ends first, follows appends meanwhile, and ends as if read at once', async () => {
  const source = starting(
    jsonLines([
      { kind: 'meta', cwd: '/shop' },
      ...filler(500),
      { kind: 'prompt', text: 'Buried', at: 1 },
      ...filler(2000),
    ]),
  );
  const { promise: released, resolve: release } = Promise.withResolvers();
  const read = source.read.bind(source);
  source.read = async (ranges) => (
    ranges.some(({ offset }) => offset > 300_000 && offset < 2_000_000) && (await released),
    read(ranges)
  );
  const fleet = watching(source);
  await eventually(() => fleet.state().sessions).toMatchObject([{ complete: false, project: 'shop' }]);
  source.append(PATH, jsonLines([{ kind: 'reply', text: 'Meanwhile' }]));
  await eventually(() => fleet.state().sessions).toMatchObject([
    { complete: false, session: { lastReply: 'Meanwhile' } },
  ]);
  release();
  await fleet.settled();
  expect(toRows(fleet.state().sessions)).toEqual(await rowsOn(source, { adapters: [plainAgent()] }));
  expect(fleet.state().sessions).toMatchObject([{ complete: true, session: { lastPrompt: 'Buried' } }]);
});

test("the selected session's history is read before the others'", async () => {
  const files = Object.fromEntries([...'abcdef'].map((id) => [`.plain/sessions/${id}.jsonl`, jsonLines(filler(1000))]));
  const fleet = watching(sourceWith(files));
  let focused;
  let firstComplete;
  fleet.subscribe(() => {
    const { sessions } = fleet.state();
    focused ??= sessions.find(({ id }) => id === 'e')?.key;
    fleet.focus(focused);
    firstComplete ??= sessions.find(({ complete }) => complete)?.id;
  });
  await fleet.settled();
  expect(firstComplete).toBe('e');
});

test('a document caught in mid-rewrite keeps its row', async () => {
  const path = PATH.slice(0, -1);
  const document = (text) => JSON.stringify({ events: [{ kind: 'prompt', text }] }, null, 2);
  const source = sourceWith({ '.plain/sessions/a.json': document('First') });
  const fleet = watching(source);
  await fleet.settled();
  source.write(path, document('Next').slice(0, 20));
  await fleet.settled();
  await prompts(fleet).toEqual(['First']);
  source.write(path, document('Next'));
  await prompts(fleet).toEqual(['Next']);
});

test('a row that has not changed stays the same object, and nobody is told', async () => {
  const source = sourceWith({ '.plain/sessions/a.jsonl': said('A'), '.plain/sessions/b.jsonl': said('B') });
  const fleet = watching(source);
  await fleet.settled();
  const before = fleet.state();
  await fleet.settled();
  expect(fleet.state()).toBe(before);
  source.append(PATH, said('Next'));
  await prompts(fleet).toContain('Next');
  expect(fleet.state().sessions).toContain(before.sessions.find(({ id }) => id === 'b'));
});

test('a jump of the clock moves states on, and back', async () => {
  let jump = 0;
  const fleet = watching(starting(said('First')), { now: () => Date.now() + jump });
  const state = () => eventually(() => fleet.state().sessions[0]?.verdict.state);
  await state().toBe('active');
  jump = 3_600_000;
  await state().toBe('done');
  jump = 0;
  await state().toBe('active');
});

test('a host that drops keeps its rows, stale, and resumes from its offsets', async () => {
  const source = starting(jsonLines(filler(50)) + said('First'));
  const fleet = watching(source);
  await fleet.settled();
  source.outage = new Unreachable('timeout', 'timed out');
  await eventually(() => fleet.state()).toMatchObject({
    sessions: [{ stale: true }],
    hosts: [{ link: 'down', outage: { reason: 'timeout' } }],
  });
  source.append(PATH, said('Meanwhile'));
  const read = vi.spyOn(source, 'read');
  source.outage = undefined;
  await eventually(() => fleet.state()).toMatchObject({
    sessions: [{ stale: false, session: { lastPrompt: 'Meanwhile' } }],
    hosts: [{ link: 'up' }],
  });
  expect(read.mock.calls.flat(2).filter(({ path, offset }) => path === PATH && offset === 0)).toEqual([]);
});

test('a refused key stops the retries until a refresh, and holds up no other host', async () => {
  const [local, remote] = [starting(said('Here')), starting(said('There'))];
  remote.outage = new Unreachable('key-refused', 'key refused');
  const fleet = watching(local, {
    hosts: [
      { name: 'local', source: local },
      { name: 'devbox', source: remote },
    ],
  });
  await fleet.settled();
  expect(fleet.state()).toMatchObject({
    sessions: [{ host: 'local' }],
    hosts: [{ link: 'up' }, { outage: { tries: 1, nextTryAt: undefined } }],
  });
  remote.outage = undefined;
  fleet.refresh();
  await prompts(fleet).toContain('There');
});

test("an entry's whole text is fetched by its place", async () => {
  const text = 'word '.repeat(5000);
  const fleet = watching(starting(jsonLines(filler(400)) + said(text) + said('After')));
  await fleet.settled();
  const [state] = fleet.state().sessions;
  expect(await fleet.eventsAt(state, state.session.timeline.at(-2).place)).toMatchObject([{ kind: 'prompt', text }]);
});
