import { describe, expect, test } from 'vitest';
import { scan } from '../../src/features/history/scan/index.ts';
import { jsonLines, optionsFor, rowsOn, sourceWith } from '../support/fleet.ts';
import { plainAgent } from '../support/plain-agent.ts';

const NOW = 1_800_000_000_000;
const HOUR = 3_600_000;
const adapters = [plainAgent()];
const said = (text, at = NOW) => jsonLines([{ kind: 'prompt', text, at }]);
const prompts = (rows) => rows.map((row) => row.last_user).sort((a, b) => a.localeCompare(b));

describe('of two files with one id, the newer one does not win for being', () => {
  const real = said('First', NOW - 2000) + said('Real work', NOW - 1000);
  test.each([
    ['a stub', jsonLines([{ kind: 'meta', title: 'x'.repeat(500), at: NOW }])],
    ['empty', ''],
    ['a copy that stops short', said('First', NOW - 2000)],
  ])('%s', async (_name, content) => {
    const source = sourceWith({});
    source.write('/home/user/.plain/sessions/one/a.jsonl', real, NOW - 1000);
    source.write('/home/user/.plain/sessions/two/a.jsonl', content, NOW);
    expect(prompts(await rowsOn(source, { adapters }))).toEqual(['Real work']);
  });
});

test('of containers, those that share a session show it once, and another with its id is not hidden', async () => {
  const container = (name, content) => ({
    name,
    source: sourceWith({ '.plain/sessions/a.jsonl': content }),
    transport: { id: name, mayShareFiles: true },
  });
  const hosts = [
    container('web', said('Shared')),
    container('api', said('Shared')),
    container('db', said('Own', NOW - 5)),
  ];
  expect(prompts(await rowsOn(hosts[0].source, { hosts, adapters, now: () => NOW }))).toEqual(['Own', 'Shared']);
});

describe('two homes', () => {
  const hosts = (source) => [{ name: 'local', source, homes: { plain: ['~/.plain', '~/.work'] } }];
  const holdsInWork = async ({ home }) => ({
    sessions: new Map(home.endsWith('.work') ? [['a', { presence: { holder: 'terminal', because: 'it runs' } }]] : []),
    others: { holder: 'nobody', because: 'no process has it' },
  });

  test('that share a folder show its session once, from the home that its agent runs with', async () => {
    const source = sourceWith({ '.plain/sessions/a.jsonl': said('Shared') });
    source.symlink('/home/user/.work/sessions', '/home/user/.plain/sessions');
    const more = { hosts: hosts(source), adapters: [plainAgent({ observe: holdsInWork })] };
    expect(await rowsOn(source, more)).toMatchObject([{ last_user: 'Shared', state: 'active' }]);
  });

  test('of which one has an older copy show the session as far as it went, and count it once', async () => {
    const source = sourceWith({
      '.plain/sessions/a.jsonl': said('First'),
      '.work/sessions/a.jsonl': said('First') + said('Later', NOW + 1),
    });
    expect(prompts(await rowsOn(source, { hosts: hosts(source), adapters, now: () => NOW }))).toEqual(['Later']);
    const scanned = [];
    await scan(optionsFor(source, { hosts: hosts(source), adapters }), [], {
      onSession: ({ transcript }) => scanned.push(transcript),
    });
    expect(scanned).toEqual(['/home/user/.work/sessions/a.jsonl']);
  });

  test('whose different sessions have one id show both', async () => {
    const source = sourceWith({
      '.plain/sessions/a.jsonl': said('Mine', NOW - 5),
      '.work/sessions/a.jsonl': said('Work'),
    });
    expect(prompts(await rowsOn(source, { hosts: hosts(source), adapters, now: () => NOW }))).toEqual(['Mine', 'Work']);
  });
});

test('a file that was copied under another name is no second session', async () => {
  const content = jsonLines([{ kind: 'meta', id: 'whole-id' }]) + said('Once');
  const source = sourceWith({ '.plain/sessions/a.jsonl': content, '.plain/sessions/copy.jsonl': content });
  expect(prompts(await rowsOn(source, { adapters, now: () => NOW }))).toEqual(['Once']);
});

describe('records from a clock that ran fast', () => {
  function writtenAt(time) {
    const source = sourceWith({}, { now: () => time });
    source.write('/home/user/.plain/sessions/a.jsonl', said('Go', NOW + 5 * HOUR));
    return source;
  }

  test('do not keep a silent session active', async () => {
    expect(await rowsOn(writtenAt(NOW - HOUR), { adapters, now: () => NOW })).toMatchObject([
      { state: 'done', last_activity: (NOW - HOUR) / 1000 },
    ]);
  });

  test('do not overrule a wait that began since', async () => {
    const signal = { activity: 'blocked', because: 'its status says so', at: NOW, message: 'a dialog' };
    const presence = { holder: 'terminal', because: 'it runs', signal };
    const observe = async () => ({ sessions: new Map([['a', { presence }]]), others: presence });
    const rows = await rowsOn(writtenAt(NOW - 1000), { adapters: [plainAgent({ observe })], now: () => NOW });
    expect(rows).toMatchObject([{ state: 'waiting', state_since: NOW / 1000 }]);
  });

  test('are never shown as in the future, even if their file is dated so too', async () => {
    expect(await rowsOn(writtenAt(NOW + 5 * HOUR), { adapters, now: () => NOW })).toMatchObject([
      { last_activity: NOW / 1000 },
    ]);
  });
});
