import { describe, expect, onTestFinished, test } from 'vitest';
import { findSession, untilRead } from '../../src/fleet/find.ts';
import { loadFleet, watchFleet } from '../../src/fleet/open.ts';
import { warningsOf } from '../../src/session/state.ts';
import { rowSchema } from '../../src/session/row-schema.ts';
import { jsonLines, optionsFor, rowsOn, sourceWith } from '../support/fleet.ts';
import { plainAgent } from '../support/plain-agent.ts';
import { repeatedFrame, storedFrame } from '../support/zstd.ts';

const DAY = 86_400_000;
const adapters = [plainAgent()];
const prompt = (text, at) => ({ kind: 'prompt', text, at });
const said = (text) => jsonLines([prompt(text)]);
const inHome = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`.plain/${path}`, content]));
const rowsOf = (files, more) => rowsOn(sourceWith(inHome(files)), { adapters, ...more });
const byId = (rows) => Object.fromEntries(rows.map((row) => [row.session_id, row]));

describe('files', () => {
  test('an unreadable file is one error row, and hides no other', async () => {
    const source = sourceWith(inHome({ 'sessions/a.jsonl': said('A'), 'sessions/b.jsonl': said('B') }));
    source.setReadable('/home/user/.plain/sessions/a.jsonl', false);
    expect(await rowsOn(source, { adapters })).toMatchObject([{ session_id: 'a', state: 'error' }, { last_user: 'B' }]);
  });

  test('UTF-16 is named as the cause', async () => {
    const [row] = await rowsOf({ 'sessions/a.jsonl': Buffer.from(`\ufeff${said('A')}`, 'utf16le') });
    expect(row.error).toBe('it is UTF-16, not UTF-8');
  });

  test('the best copy of a session is its one row', async () => {
    const files = {
      'archive/a.jsonl': said('Old'),
      'sessions/a.jsonl.zst': storedFrame(said('Packed')),
      'sessions/a.jsonl': said('Live'),
    };
    expect(await rowsOf(files)).toMatchObject([{ last_user: 'Live' }]);
  });

  test('every frame of a .zst is read', async () => {
    const frames = Buffer.concat([storedFrame(said('First'), '{"kind":"reply",'), storedFrame('"text":"Second"}\n')]);
    expect(await rowsOf({ 'sessions/a.jsonl.zst': frames })).toMatchObject([
      { last_user: 'First', last_agent: 'Second', warning: null },
    ]);
  });

  test('a cut .zst gives what it has, and says that it is cut', async () => {
    const [row] = await rowsOf({ 'sessions/a.jsonl.zst': storedFrame(said('Kept'), said('Lost')).subarray(0, -5) });
    expect(row).toMatchObject({ last_user: 'Kept', warning: 'the compressed file is cut short or damaged' });
  });

  test.each([
    ['grows a thousandfold', repeatedFrame(200_000), /1000 times its size/],
    ['asks for a huge window', repeatedFrame(50, 30), /window is over 128 MiB/],
  ])('a .zst that %s is refused', async (_name, frame, warning) => {
    const [row] = await rowsOf({ 'sessions/a.jsonl.zst': Buffer.concat([storedFrame(said('Kept')), frame]) });
    expect(row).toMatchObject({ last_user: 'Kept', warning: expect.stringMatching(warning) });
  });

  test('a .zst is cut after a million empty lines, which cost far more than their bytes', async () => {
    const [row] = await rowsOf({
      'sessions/a.jsonl.zst': Buffer.concat([storedFrame(said('Kept')), repeatedFrame(20, 17, '\n')]),
    });
    expect(row).toMatchObject({ last_user: 'Kept', warning: expect.stringMatching(/1000 times its size/) });
  });

  test('a record that makes its adapter throw costs only itself', async () => {
    const read = (record) => (record.text === 'Deep' ? read(record) : [record]);
    const rows = await rowsOf(
      { 'sessions/a.jsonl': said('Deep') + said('Fine') },
      { adapters: [plainAgent({ read })] },
    );
    expect(rows).toMatchObject([{ last_user: 'Fine', bad_lines: 1 }]);
  });
});

describe('lineage', () => {
  const child = (parent) => jsonLines([{ kind: 'meta', parent }, prompt('Task')]);
  const usage = { kind: 'usage', tokens: { input: 10 } };
  const past = jsonLines([prompt('Before'), usage]);
  const based = (name, own) => jsonLines([{ kind: 'base', name, bytes: past.length, own }, usage]);

  test('subagents form a tree', async () => {
    const rows = await rowsOf({
      'sessions/a.jsonl': said('A'),
      'sessions/b.jsonl': child('a'),
      'sessions/c.jsonl': child('b'),
    });
    expect(rows).toMatchObject([
      { session_id: 'a', subagents: [{ session_id: 'b', subagents: [{ session_id: 'c' }] }] },
    ]);
  });

  test('a chain of subagents nests 32 deep, and the rest stand alone', async () => {
    const chain = Array.from({ length: 200 }, (_, at) => [
      `sessions/s${at}.jsonl`,
      child(at ? `s${at - 1}` : undefined),
    ]);
    const depthOf = (rows) => Math.max(0, ...rows.map((row) => 1 + depthOf(row.subagents)));
    const rows = await rowsOf(Object.fromEntries(chain));
    expect([depthOf(rows), rows.length]).toEqual([33, 168]);
  });

  test('a missing parent or a cycle hides nothing', async () => {
    const rows = await rowsOf({
      'sessions/a.jsonl': child('b'),
      'sessions/b.jsonl': child('a'),
      'sessions/c.jsonl': child('gone'),
    });
    expect(Object.keys(byId(rows)).sort()).toEqual(['a', 'b', 'c']);
  });

  test.each([
    ["a parent's", false, 10],
    ['its own', true, 20],
  ])('a base that is %s is read up to its offset', async (_name, own, input) => {
    const { b } = byId(await rowsOf({ 'sessions/a.jsonl': past + said('After'), 'sessions/b.jsonl': based('a', own) }));
    expect(b).toMatchObject({ last_user: 'Before', tokens: { input } });
  });

  test('a base that is missing or circular breaks nothing', async () => {
    const rows = await rowsOf({
      'sessions/a.jsonl': based('b', false),
      'sessions/b.jsonl': based('a', false),
      'sessions/c.jsonl': based('gone', true),
    });
    expect(rows.map((row) => row.tokens.input)).toEqual([10, 10, 10]);
  });
});

describe('age', () => {
  function oldAndNew() {
    const source = sourceWith(inHome({ 'sessions/new.jsonl': jsonLines([prompt('New', Date.now())]) }));
    const then = Date.now() - 30 * DAY;
    source.write('/home/user/.plain/sessions/old.jsonl', jsonLines([prompt('Old', then)]), then);
    source.write('/home/user/.plain/sessions/helper.jsonl', jsonLines([{ kind: 'meta', parent: 'old' }]), then + 1000);
    return source;
  }

  test('an old session is left out', async () => {
    expect(await rowsOn(oldAndNew(), { adapters, since: DAY })).toMatchObject([{ session_id: 'new' }]);
  });

  test('a live session shows whatever its age, with a transcript or without', async () => {
    const sighting = { presence: { holder: 'terminal', because: 'it runs' } };
    const observe = async () => ({
      sessions: new Map([
        ['old', sighting],
        ['bare', sighting],
      ]),
      others: { holder: 'nobody', because: 'gone' },
    });
    const rows = byId(await rowsOn(oldAndNew(), { adapters: [plainAgent({ observe })], since: DAY }));
    expect(rows).toMatchObject({
      old: { last_user: 'Old' },
      bare: { state: 'idle', transcript: null },
      new: { state: 'done' },
    });
  });

  test('an old session is found by the start of its id, with its subagents', async () => {
    const { matches } = await findSession(optionsFor(oldAndNew(), { adapters, since: DAY }), 'OL');
    expect(matches).toMatchObject([{ id: 'old', subagents: [{ id: 'helper' }] }]);
  });

  test('a whole id is read with its subagents, and waits for no other host', async () => {
    const silent = Object.assign(sourceWith({}), { connect: () => new Promise(() => {}) });
    const hosts = [
      { name: 'local', source: oldAndNew() },
      { name: 'silent', source: silent },
    ];
    const fleet = watchFleet({ hosts, adapters, since: 0, pinned: 'old', now: Date.now });
    onTestFinished(() => fleet.close());
    await untilRead(fleet, 'old');
    expect(fleet.state().sessions).toMatchObject([{ id: 'old', subagents: [{ id: 'helper' }] }]);
  });

  test("a host's clock that is minutes off changes no state or age", async () => {
    const [now, clockOffset] = [Date.now(), -45 * 60_000];
    const source = sourceWith(inHome({ 'sessions/a.jsonl': jsonLines([prompt('A', now + clockOffset)]) }), {
      clockOffset,
    });
    expect(await rowsOn(source, { adapters })).toMatchObject([
      { state: 'active', last_activity: now / 1000, state_since: now / 1000 },
    ]);
  });
});

test.each([
  ['a subfolder', '/src/shop/lib', 'shop'],
  ['a worktree', '/trees/fix/lib', 'shop'],
  ["a bare repository's worktree", '/trees/main', 'api'],
  ['a submodule', '/src/shop/vendor', 'vendor'],
  ['a folder under a dotfiles repository', '/home/user/notes', 'notes'],
  ['a folder with an empty .git', '/src/shop/sandboxed', 'shop'],
  ['a folder that has gone', '/gone/blog', 'blog'],
])('the project of %s', async (_name, cwd, project) => {
  const source = sourceWith({ '.plain/sessions/a.jsonl': jsonLines([{ kind: 'meta', cwd }]), '.git/HEAD': '' });
  source.write('/src/shop/.git/HEAD', '');
  source.makeFolder('/src/shop/sandboxed/.git');
  source.write('/trees/fix/.git', 'gitdir: /src/shop/.git/worktrees/fix\n');
  source.write('/trees/main/.git', 'gitdir: ../../src/api.git/worktrees/main\r\n');
  source.write('/src/shop/vendor/.git', 'gitdir: ../.git/modules/vendor\n');
  expect(await rowsOn(source, { adapters })).toMatchObject([{ project }]);
});

describe('a row', () => {
  const using = (model) =>
    jsonLines([{ kind: 'usage', model, tokens: { input: 100_000, output: 1000 }, request: { contextTokens: 1 } }]);

  test('prices each request, and leaves an unknown model blank', async () => {
    const rows = byId(
      await rowsOf({
        'sessions/a.jsonl': using('claude-sonnet-4-5').repeat(10),
        'sessions/b.jsonl': using('homemade'),
      }),
    );
    expect(rows).toMatchObject({
      a: { cost_usd: 3.15, cost_estimated: true },
      b: { cost_usd: null, tokens: { cached: null } },
    });
  });

  test('fits the schema, and carries no control character from a transcript', async () => {
    const text = 'a\x1b[2J\x9b\x07\x7fb';
    const action = { type: 'read', path: text };
    const events = [
      { kind: 'meta', id: text, cwd: `/${text}`, title: text, model: text, branch: text, forkedFrom: text },
      prompt(text),
      { kind: 'reply', text },
      { kind: 'plan', todos: [{ text, status: 'pending' }] },
      { kind: 'call', id: '1', action },
      { kind: 'result', id: '1', outcome: 'ok', output: '' },
      { kind: 'call', id: '2', action, asks: 'likely' },
    ];
    const [row] = await rowsOf({ 'sessions/a.jsonl': jsonLines(events) });
    expect(rowSchema.parse(row)).toEqual(row);
    expect(JSON.stringify(row)).not.toMatch(/\\u00|\p{Cc}/u);
  });
});

test('a folder that cannot be read is said to be so', async () => {
  const source = sourceWith(inHome({ 'sessions/locked/a.jsonl': said('A'), 'sessions/b.jsonl': said('B') }));
  source.setReadable('/home/user/.plain/sessions/locked', false);
  const { sessions, hosts } = (await loadFleet(optionsFor(source, { adapters }))).state();
  expect([sessions.length, ...hosts.flatMap(warningsOf)]).toEqual([
    1,
    'plain on local: /home/user/.plain/sessions/locked cannot be read (permission denied), so sessions may be missing',
  ]);
});
