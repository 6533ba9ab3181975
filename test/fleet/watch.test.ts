import { expect, test, vi } from 'vitest';
import { untilRead } from '../../src/fleet/find.ts';
import { toRows } from '../../src/session/row.ts';
import { Unreachable } from '../../src/machine/source/source.ts';
import { jsonLines, rowsOn, sourceWith } from '../support/fleet.ts';
import { filler, plainAgent, watching } from '../support/plain-agent.ts';
import { storedFrame } from '../support/zstd.ts';

const PATH = '/home/user/.plain/sessions/a.jsonl';
const said = (text) => jsonLines([{ kind: 'prompt', text }]);
const starting = (text) => sourceWith({ '.plain/sessions/a.jsonl': text });
const PATIENT = { timeout: 20_000, interval: 5 };
const prompts = (fleet) => () => fleet.state().sessions.map(({ session }) => session.lastPrompt);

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
  await expect.poll(prompts(fleet), PATIENT).toEqual(['First']);
  change(source);
  await expect.poll(prompts(fleet), PATIENT).toEqual(after);
});

test('a file that is unreadable for a while is an error for that while', async () => {
  const source = starting(said('First'));
  const fleet = watching(source);
  await fleet.settled();
  source.setReadable(PATH, false);
  source.append(PATH, said('Next'));
  await expect.poll(() => fleet.state().sessions[0].verdict.state, PATIENT).toBe('error');
  source.setReadable(PATH, true);
  await expect
    .poll(() => fleet.state().sessions[0], PATIENT)
    .toMatchObject({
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
  await expect.poll(prompts(fleet), PATIENT).toEqual(['Again']);
  fleet.setSince(Infinity);
  await expect.poll(prompts(fleet), PATIENT).toEqual(['Again', 'Long ago']);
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
  source.read = async (ranges) => {
    if (ranges.some(({ offset }) => offset > 300_000 && offset < 2_000_000)) await released;
    return read(ranges);
  };
  const fleet = watching(source);
  await expect.poll(() => fleet.state().sessions, PATIENT).toMatchObject([{ complete: false, project: 'shop' }]);
  source.append(PATH, jsonLines([{ kind: 'reply', text: 'Meanwhile' }]));
  await expect
    .poll(() => fleet.state().sessions, PATIENT)
    .toMatchObject([{ complete: false, session: { lastReply: 'Meanwhile' } }]);
  release();
  await fleet.settled();
  expect(toRows(fleet.state().sessions)).toEqual(await rowsOn(source, { adapters: [plainAgent()] }));
  expect(fleet.state().sessions).toMatchObject([{ complete: true, session: { lastPrompt: 'Buried' } }]);
});

test.each(['wanted', 'want'])("'%s' is read whole with its subagent, and waits for no other history", async (id) => {
  const source = sourceWith({
    '.plain/sessions/other.jsonl': jsonLines(filler(3000)),
    '.plain/sessions/wanted.jsonl': jsonLines(filler(3000)),
    '.plain/sessions/helper.jsonl': jsonLines([{ kind: 'meta', parent: 'wanted' }, ...filler(3000)]),
  });
  const read = source.read.bind(source);
  const isStuck = ({ path, offset }) => path.endsWith('other.jsonl') && offset > 300_000 && offset < 2_000_000;
  source.read = (ranges) => (ranges.some(isStuck) ? new Promise(() => {}) : read(ranges));
  const fleet = watching(source);
  await untilRead(fleet, id);
  expect(fleet.state().sessions.toSorted((a, b) => a.id.localeCompare(b.id))).toMatchObject([
    { id: 'other', complete: false },
    { id: 'wanted', complete: true, subagents: [{ id: 'helper', complete: true }] },
  ]);
});

test("the selected session's history is read before the others'", async () => {
  const files = Object.fromEntries(
    'abcdef'.split('').map((id) => [`.plain/sessions/${id}.jsonl`, jsonLines(filler(1000))]),
  );
  const source = sourceWith(files);
  const read = vi.spyOn(source, 'read');
  const fleet = watching(source);
  fleet.subscribe(() => fleet.focus(fleet.state().sessions.find(({ id }) => id === 'e')?.key ?? ''));
  await fleet.settled();
  const middles = read.mock.calls.flat(2).filter(({ offset }) => offset > 100_000 && offset < 900_000);
  const turns = middles.map(({ path }) => path.at(-7)).join('');
  expect(turns).toMatch(/^e+[^e]+$/);
});

test('a document caught in mid-rewrite keeps its row', async () => {
  const path = PATH.slice(0, -1);
  const document = (text) => JSON.stringify({ events: [{ kind: 'prompt', text }] }, null, 2);
  const source = sourceWith({ '.plain/sessions/a.json': document('First') });
  const fleet = watching(source);
  await fleet.settled();
  source.write(path, document('Next').slice(0, 20));
  await fleet.settled();
  await expect.poll(prompts(fleet), PATIENT).toEqual(['First']);
  source.write(path, document('Next'));
  await expect.poll(prompts(fleet), PATIENT).toEqual(['Next']);
});

test('a row that has not changed stays the same object, and nobody is told', async () => {
  const source = sourceWith({ '.plain/sessions/a.jsonl': said('A'), '.plain/sessions/b.jsonl': said('B') });
  const fleet = watching(source);
  await fleet.settled();
  const before = fleet.state();
  await fleet.settled();
  expect(fleet.state()).toBe(before);
  source.append(PATH, said('Next'));
  await expect.poll(prompts(fleet), PATIENT).toContain('Next');
  expect(fleet.state().sessions).toContain(before.sessions.find(({ id }) => id === 'b'));
});

test('a jump of the clock moves states on, and back', async () => {
  let jump = 0;
  const fleet = watching(starting(said('First')), { now: () => Date.now() + jump });
  const state = () => fleet.state().sessions[0]?.verdict.state;
  await expect.poll(state, PATIENT).toBe('active');
  jump = 3_600_000;
  await expect.poll(state, PATIENT).toBe('done');
  jump = 0;
  await expect.poll(state, PATIENT).toBe('active');
});

test('a clock that is put back before any poll has seen it jump leaves no state behind', async () => {
  let jump = 0;
  const source = starting(said('First'));
  const fleet = watching(source, { now: () => Date.now() + jump, refreshEvery: 300 });
  const state = () => fleet.state().sessions[0]?.verdict.state;
  await fleet.settled();
  jump = 3_600_000;
  source.append(PATH, said('Next'));
  await fleet.settled();
  expect(state()).toBe('done');
  jump = 0;
  await expect.poll(state, PATIENT).toBe('active');
});

test('a host that drops keeps its rows, stale, and resumes from its offsets', async () => {
  const source = starting(jsonLines(filler(50)) + said('First'));
  const fleet = watching(source);
  await fleet.settled();
  source.outage = new Unreachable('timeout', 'timed out');
  await expect
    .poll(() => fleet.state(), PATIENT)
    .toMatchObject({
      sessions: [{ stale: true }],
      hosts: [{ link: 'down', outage: { reason: 'timeout' } }],
    });
  source.append(PATH, said('Meanwhile'));
  const read = vi.spyOn(source, 'read');
  source.outage = undefined;
  await expect
    .poll(() => fleet.state(), PATIENT)
    .toMatchObject({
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
  await expect.poll(prompts(fleet), PATIENT).toContain('There');
});

test("an entry's whole text is fetched by its place", async () => {
  const text = 'word '.repeat(5000);
  const fleet = watching(starting(jsonLines(filler(400)) + said(text) + said('After')));
  await fleet.settled();
  const [state] = fleet.state().sessions;
  expect(await fleet.eventsAt(state, state.session.timeline.at(-2).place)).toMatchObject([{ kind: 'prompt', text }]);
});

test('moving the selection to and fro while histories load stalls none of them', async () => {
  const files = Object.fromEntries(
    ['a', 'b', 'c'].map((id) => [`.plain/sessions/${id}.jsonl`, jsonLines(filler(3000))]),
  );
  const source = sourceWith(files);
  const read = source.read.bind(source);
  let reads = 0;
  source.read = (ranges) => (fleet.focus(fleet.state().sessions[(reads++ >> 1) % 2]?.key ?? ''), read(ranges));
  const fleet = watching(source);
  await fleet.settled();
  expect(fleet.state().sessions.map(({ complete }) => complete)).toEqual([true, true, true]);
});

test('a history that the link cuts off goes on from where it was', async () => {
  const source = starting(jsonLines(filler(3000)));
  const read = source.read.bind(source);
  const offsets = [];
  source.read = async (ranges) => {
    const [{ path, offset }] = ranges;
    if (path === PATH && offset > 1_000_000 && offset < 2_000_000 && !offsets.includes('cut')) {
      offsets.push('cut');
      throw new Unreachable('lost', 'connection lost');
    }
    if (path === PATH) offsets.push(offset);
    return read(ranges);
  };
  const fleet = watching(source);
  await expect
    .poll(() => fleet.state().sessions, PATIENT)
    .toMatchObject([{ complete: true, session: { entryCount: 3000 } }]);
  expect(offsets[offsets.indexOf('cut') + 1]).toBeGreaterThan(900_000);
});

test('one very long line never blanks the row', async () => {
  const source = starting(said('First'));
  const fleet = watching(source);
  await fleet.settled();
  const shown = new Set();
  fleet.subscribe(() => shown.add(fleet.state().sessions[0].session.lastPrompt));
  source.append(PATH, jsonLines([{ kind: 'reply', text: 'x'.repeat(3_000_000) }]));
  await expect.poll(() => fleet.state().sessions[0].session.entryCount, PATIENT).toBe(2);
  expect([...shown]).toEqual(['First']);
});

test('a transcript that is moved never leaves the list, even if only its going is announced', async () => {
  const source = starting(said('First'));
  let announce;
  source.watch = (_folders, _known, onChange) => ((announce = onChange), { stop() {} });
  const fleet = watching(source);
  await fleet.settled();
  const counts = new Set();
  fleet.subscribe(() => counts.add(fleet.state().sessions.length));
  source.write(PATH.replace('sessions', 'archive'), said('Moved'));
  source.remove(PATH);
  announce([{ path: PATH, file: undefined }]);
  await expect.poll(prompts(fleet), PATIENT).toEqual(['Moved']);
  expect([...counts]).toEqual([1]);
});

test('a watch is told which transcripts and side files the open sessions use', async () => {
  const source = sourceWith({
    '.plain/sessions/a.jsonl': said('Open'),
    '.plain/sessions/b.jsonl': said('Closed'),
    '.plain/sessions/status.txt': 'busy',
  });
  const watch = vi.spyOn(source, 'watch');
  async function observe({ files, home }) {
    const presence = { holder: 'terminal', because: await files.text(`${home}/sessions/status.txt`) };
    return { sessions: new Map([['a', { presence }]]), others: { holder: 'nobody', because: 'no process' } };
  }
  await watching(source, { adapters: [plainAgent({ observe })] }).settled();
  const [[, , , { inUse }]] = watch.mock.calls;
  expect(inUse()).toEqual([PATH, '/home/user/.plain/sessions/status.txt']);
});

test('an edit in place is found, though an append follows it', async () => {
  const before = said('Secret') + jsonLines(filler(5));
  const source = starting(before);
  const fleet = watching(source);
  await fleet.settled();
  source.write(PATH, before.replace('Secret', 'XXXXXX') + jsonLines(filler(1)));
  await expect.poll(prompts(fleet), PATIENT).toEqual(['XXXXXX']);
});

test("a fork's past shows once its parent has arrived", async () => {
  const past = said('Before');
  const source = starting(jsonLines([{ kind: 'base', name: 'parent', bytes: past.length, own: false }]));
  const fleet = watching(source);
  await fleet.settled();
  source.write(PATH.replace('a.jsonl', 'parent.jsonl'), past);
  await expect.poll(prompts(fleet), PATIENT).toEqual(['Before', 'Before']);
});
