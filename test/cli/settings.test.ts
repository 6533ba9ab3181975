import { describe, expect, test } from 'vitest';
import { readConfig } from '../../src/cli/config.ts';
import { resolveSettings } from '../../src/cli/settings.ts';
import { parseHosts, parseSince, parseTimeout } from '../../src/cli/values.ts';
import { createWorld } from './world.ts';

const HOUR = 3_600_000;

async function settingsOf(toml: string | Buffer, { flags = {}, env = {} } = {}) {
  const file = createWorld().configure(toml);
  return resolveSettings(flags, { env, home: '/home/user' }, readConfig(file), file);
}

describe('values', () => {
  test.each([
    ['90m', 1.5 * HOUR],
    ['12H', 12 * HOUR],
    ['1.5d', 36 * HOUR],
    [' All ', Infinity],
  ])('--since %s', (text, ms) => {
    expect(parseSince(text)).toBe(ms);
  });

  test.each(['', '3', '0d', '-1d', '3 days', '1e3s', 'Infinity'])('--since refuses "%s"', (text) => {
    expect(() => parseSince(text)).toThrow('90m');
  });

  test('a timeout with no unit is in seconds', () => {
    expect(['5m', '2', '0.5', '250ms'].map(parseTimeout)).toEqual([300_000, 2000, 500, 250]);
  });

  test("hosts take fleetwatcher's forms, and add up", () => {
    expect(parseHosts('local, a,,box = me@b.example, a', parseHosts('c'))).toEqual([
      { name: 'c', target: 'c' },
      { name: 'a', target: 'a' },
      { name: 'box', target: 'me@b.example' },
    ]);
  });

  test.each(['-x', 'a=-x', 'a b', 'a=', '=a', 'a\x1b', 'a=b,a=c', 'local=b'])('the hosts %j are refused', (text) => {
    expect(() => parseHosts(text)).toThrow('Expected');
  });
});

test('flags beat the environment, which beats the file', async () => {
  const file = 'since = "1h"\nvendors = ["codex"]\nhosts = ["a"]';
  const env = { FLEETWATCHER_MAX_AGE: '7200', FLEETWATCHER_VENDORS: 'Claude', FLEETWATCHER_HOSTS: 'b' };
  const flags = { since: 3 * HOUR, vendors: ['grok'], host: [] };
  expect(await settingsOf(file)).toMatchObject({ since: HOUR, vendors: ['codex'], hosts: [{ name: 'a' }] });
  expect(await settingsOf(file, { env })).toMatchObject({
    since: 2 * HOUR,
    vendors: ['claude'],
    hosts: [{ name: 'b' }],
  });
  expect(await settingsOf(file, { env, flags })).toMatchObject({ since: 3 * HOUR, vendors: ['grok'], hosts: [] });
});

test("fleetwatcher's timings are read, and a bad one is named", async () => {
  const env = { FLEETWATCHER_ACTIVE_WINDOW: '5', FLEETWATCHER_DONE_AFTER: '60', FLEETWATCHER_REFRESH: '0.5' };
  expect(await settingsOf('', { env })).toMatchObject({
    timeouts: { doubtAfter: 5000, doneAfter: 60_000 },
    refreshEvery: 500,
  });
  await expect(settingsOf('', { env: { FLEETWATCHER_REFRESH: 'fast' } })).rejects.toThrow(
    "FLEETWATCHER_REFRESH='fast'",
  );
});

test('notices and summaries are off until they are asked for, and a flag turns them off again', async () => {
  const file = '[notify]\nenabled = true\n[summary]\ncommand = "llm"';
  const off = { notify: undefined, summary: undefined };
  expect(await settingsOf('[notify]\ncommand = "x"')).toMatchObject(off);
  expect(await settingsOf(file)).toMatchObject({ notify: {}, summary: { command: 'llm', all: false } });
  expect(await settingsOf(file, { flags: { notify: false, model: false } })).toMatchObject(off);
  expect((await settingsOf(file, { env: { FLEETWATCHER_NO_MODEL: '1' } })).summary).toBeUndefined();
});

test("an agent's variable beats a moved home, and extra homes are read besides", async () => {
  const file = 'hooks_folder = "~/h"\n[agents.claude]\nhome = "~/moved/"\nextra_homes = ["/second", "/second/"]';
  expect(await settingsOf(file)).toMatchObject({
    homes: { claude: ['/home/user/moved', '/second'] },
    hooksFolder: '/home/user/h',
  });
  expect((await settingsOf(file, { env: { CLAUDE_CONFIG_DIR: '/set' } })).homes).toEqual({
    claude: ['/set', '/second'],
  });
});

test('two accounts both give rows', async () => {
  const world = createWorld();
  world.agent('own');
  world.agent('work', { folder: '.claude-work' });
  world.configure('[agents.claude]\nextra_homes = ["~/.claude-work"]');
  expect((await world.rows()).map((row) => row.session_id).sort()).toEqual(['own', 'work']);
});

test('a file with a BOM, CRLF and blank lines means the same', async () => {
  expect(await settingsOf('\ufeffsince = "1h"  \r\n\r\n# note\r\nvendors = ["Codex"]')).toMatchObject({
    since: HOUR,
    vendors: ['codex'],
  });
});

test.each([
  ['since = 3', 'since is invalid. Expected a length of time in quotes'],
  ['since = "soon"', 'since is invalid. Expected a length of time such as'],
  ['\nsince = 3d', /line 2: .*in: since = 3d/],
  ['since =\u00a0"3d"', 'in: since =<U+00A0>"3d"'],
  ['host = ["a"]', 'host is unknown. Expected one of the keys since, vendors, hosts'],
  ['hosts = "a"', 'hosts is invalid. Expected a list'],
  ['hosts = ["-a"]', 'hosts is invalid. Expected a host'],
  ['vendors = []', 'vendors is invalid. Expected some of codex'],
  ['notify = true', 'notify is invalid. Expected a table'],
  ['[notify]\nenabled = "yes"', 'notify.enabled is invalid. Expected true or false'],
  ['[notify]\nvia = "mail"', 'notify.via is invalid. Expected one of osc9'],
  ['[summary]\ncommand = " "', 'summary.command is invalid'],
  ['[agents.cursor]', 'agents.cursor is unknown. Expected one of the keys codex'],
  ['[agents.claude]\nhome = "here"', 'agents.claude.home is invalid. Expected a path that starts with'],
  ['local = false', 'local = false leaves nothing to read'],
  [Buffer.from('\ufeffsince = "1h"', 'utf16le'), 'utf-8'],
  ['#'.repeat(2_000_000), 'at most 1 MB'],
])('mistake %# names the file, the key and what was expected', async (toml, message) => {
  const failure = await settingsOf(toml).catch((error) => error);
  expect(failure).toMatchObject({ exitCode: 2, message: expect.stringMatching(/^\/.*config\.toml: /) });
  expect(failure.message).toMatch(message);
});
