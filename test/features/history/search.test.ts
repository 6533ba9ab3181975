import { expect, test } from 'vitest';
import { createWorld } from '../../cli/world.ts';
import { search } from '../../../src/features/history/search/index.ts';
import { optionsFor, sourceWith } from '../../support/fleet.ts';
import { claudeFile, codexFile, uuidOf, withEscapes } from './transcripts.ts';

const at = Date.UTC(2026, 0, 5);
const [A, B] = [uuidOf(1), uuidOf(2)];

async function found(files, text, toolOutput = false) {
  const query = { words: text.split(' '), toolOutput };
  return (await search(optionsFor(sourceWith(files)), query, { onProblem: expect.unreachable })).found;
}
const roles = async (...args) => (await found(...args)).flatMap(({ matches }) => matches.map(({ role }) => role));
const mapText = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)]));

test.each([claudeFile, codexFile])(
  'prompts, replies and commands are searched, and output only on request',
  async (file) => {
    const files = file(A, [
      { at, prompt: 'Fix the Stripe hook' },
      { at, run: 'rg stripe src', output: 'stripe.ts: doublecharge' },
      { at, reply: 'STRIPE is fixed' },
    ]);
    expect(await roles(files, 'stripe')).toEqual(['user', 'command', 'assistant']);
    expect(await roles(files, 'doublecharge')).toEqual([]);
    expect(await roles(files, 'doublecharge', true)).toEqual(['output']);
    // These are in every line of the file, and nobody said them.
    expect(await roles(files, 'timestamp', true)).toEqual([]);
  },
);

test('every word must occur in the session, though not in one message', async () => {
  const files = claudeFile(A, [
    { at, prompt: 'alpha' },
    { at, reply: 'beta' },
  ]);
  expect(await roles(files, 'beta alpha')).toEqual(['user', 'assistant']);
  expect(await roles(files, 'alpha gamma')).toEqual([]);
});

test.each([
  ['Привет', 'пРИВЕТ'],
  ['ΟΔΥΣΣΕΥΣ', 'οδυσσευς'],
  ['Straße', 'STRASSE'],
  ['İstanbul ışık', 'istanbul IŞIK'],
  ['cafe\u0301', 'CAFÉ'],
  ['café', 'cafe\u0301'],
  ['支払いの二重請求', '二重'],
  ['ship it 🚀', '🚀'],
  ['say "a\\b" (c++)', '"a\\b" (c++)'],
  ['a -> b', '->'],
  ['first\nsecond', 'second'],
])('%j is found by %j, however it is escaped', async (text, words) => {
  for (const file of [claudeFile, codexFile]) {
    const files = file(A, [
      { at, prompt: text },
      { at, run: `echo ${text}` },
    ]);
    for (const written of [files, mapText(files, withEscapes)])
      expect(await roles(written, words)).toEqual(['user', 'command']);
  }
});

test('escaped slashes and ASCII letters hide nothing', async () => {
  const files = claudeFile(A, [{ at, prompt: 'open src/zqx.ts' }]);
  expect(
    await roles(
      mapText(files, (text) => withEscapes(text, /x(?=\.ts)/g).replaceAll('/', '\\/')),
      'src/zqx.ts',
    ),
  ).toEqual(['user']);
});

test.each([96, 384])('a word is found across the end of the first %i KiB', async (kibibytes) => {
  const [[path, short]] = Object.entries(claudeFile(A, [{ at, prompt: 'zebrafish' }]));
  const padding = kibibytes * 1024 - short.indexOf('zebrafish') - 4;
  expect(await roles({ [path]: `${' '.repeat(padding - 1)}\n${short}` }, 'zebrafish')).toEqual(['user']);
});

test('a snippet shows each word, and a rare word is not crowded out by a common one', async () => {
  const filler = 'lorem '.repeat(100);
  const common = Array.from({ length: 50 }, (_, index) => ({ at, reply: `common ${index}` }));
  const [{ matches }] = await found(
    claudeFile(A, [...common, { at, prompt: `${filler}rare ${filler}other\x1b[31m ${filler}` }]),
    'common rare other',
  );
  expect(matches).toHaveLength(20);
  expect(matches.at(-1).snippet).toMatch(/^….* rare .*….* other .*…$/);
});

test("a subagent's match is its parent's", async () => {
  const files = {
    ...claudeFile(A, [{ at, prompt: 'go' }]),
    ...claudeFile(A, [{ at, reply: 'needle' }], { agent: 'a1' }),
  };
  expect(await found(files, 'needle')).toMatchObject([
    { id: A, matches: [{ subagentId: expect.stringContaining('a1') }] },
  ]);
});

test('the command lists the newest first, of any age, and exits 1 with no match', async () => {
  const world = createWorld();
  const files = {
    ...claudeFile(A, [{ at: Date.UTC(2020, 0, 5), prompt: 'Fix the doublecharge' }], { cwd: '/src/billing' }),
    ...codexFile(B, [
      { at, prompt: 'go' },
      { at: at + 1000, reply: 'No doublecharge now' },
    ]),
  };
  for (const [path, text] of Object.entries(files)) world.write(path, text);
  const json = async (...args) => JSON.parse((await world.run(['search', '--json', ...args])).stdout);

  expect(await json('DoubleCharge')).toEqual([
    {
      session_id: B,
      vendor: 'codex',
      source: 'local',
      project: 'shop',
      matches: [{ at: at / 1000 + 1, role: 'assistant', snippet: 'No doublecharge now' }],
    },
    expect.objectContaining({ session_id: A }),
  ]);
  expect(await json('doublecharge', '--project', 'Billing')).toMatchObject([{ session_id: A }]);
  expect(await json('doublecharge', '--vendors', 'codex')).toMatchObject([{ session_id: B }]);
  expect(await world.run(['search', 'doublecharge', '--since', '1h', '--json'])).toMatchObject({
    status: 1,
    stdout: '[]\n',
  });
  expect((await world.run(['search', 'fix'])).stdout).toBe(
    'billing  main  claude  Jan 5 2020  11111111\n  you    Fix the doublecharge\n',
  );
  expect(await world.run(['search', ' '])).toMatchObject({ status: 2 });
});
