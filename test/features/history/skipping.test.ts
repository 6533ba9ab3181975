// A scan leaves most bytes undecoded, here and on a remote host. None of that may change a result.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { adapters } from '../../../src/adapters/index.ts';
import { localSource } from '../../../src/machine/source/local.ts';
import { disk, temporaryFolder } from '../../machine/source/machines.ts';
import { sourceWith } from '../../support/fleet.ts';
import { loadMoment, momentNames } from '../../support/replay.ts';
import { resultsOf, shellHost } from './scanning.ts';
import { claudeFile, codexFile, uuidOf, withEscapes } from './transcripts.ts';

/** The same vendors, made to decode every line of every file. */
const thorough = adapters.map((adapter) => ({
  ...adapter,
  skips: undefined,
  linesWithoutWords: undefined,
  linesWithoutUsage: undefined,
  store: (context) => Object.assign(adapter.store(context), { plainFiles: undefined }),
}));

const WORDS = ['alpha', 'Straße', 'ПРИВЕТ', 'İz', '二重', 'a/b.ts', '"q"', 'x\\y', '->', 'tool_result', '{"k":1}'];
const text = fc.array(fc.constantFrom(...WORDS), { maxLength: 3 }).map((words) => words.join(' '));
const step = fc.oneof(
  fc.record({ prompt: text }),
  fc.record({ reply: text, tokens: fc.nat(999) }),
  { arbitrary: fc.record({ run: text, output: text }), weight: 3 },
  fc.record({ ask: text, output: text }),
);
const DAMAGE = {
  none: (line) => line,
  escaped: withEscapes,
  crlf: (line) => line.replace('\n', '\r\n'),
  torn: (line) => line.slice(0, -20),
  nul: (line) => `\0\0${line}`,
};
const transcript = fc.record({
  write: fc.constantFrom(claudeFile, codexFile),
  steps: fc.array(step, { minLength: 1, maxLength: 8 }),
  damage: fc.array(fc.constantFrom('none', 'none', ...Object.keys(DAMAGE)), { minLength: 1, maxLength: 7 }),
});
const job = fc.oneof({ weight: 2, arbitrary: fc.constant({ kind: 'usage' }) }, fc.constant({ kind: 'audit' }), {
  weight: 3,
  arbitrary: fc.record({
    kind: fc.constant('search'),
    words: fc.uniqueArray(fc.constantFrom(...WORDS.flatMap((word) => [word, word.toUpperCase()])), {
      minLength: 1,
      maxLength: 2,
    }),
    toolOutput: fc.boolean(),
  }),
});

test('on random transcripts, here and over a link', async () => {
  const home = temporaryFolder();
  const env = { HOME: home, PATH: process.env.PATH };
  let withResults = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(transcript, { minLength: 3, maxLength: 5 }), job, async (transcripts, chosen) => {
      for (const folder of ['.claude', '.codex']) rmSync(join(home, folder), { recursive: true, force: true });
      for (const [index, { write, steps, damage }] of transcripts.entries()) {
        const timed = steps.map((one, order) => ({
          ...one,
          at: 1.7e12 + order * 90_000,
          answeredAt: 1.7e12 + order * 90_000 + 45_000,
        }));
        const [[path, lines]] = Object.entries(write(uuidOf(index), timed));
        disk.write(
          join(home, path),
          lines
            .split(/(?<=\n)/)
            .map((line, at) => DAMAGE[damage[at % damage.length]](line))
            .join(''),
        );
      }
      const expected = await resultsOf({ source: localSource(env) }, chosen, { adapters: thorough });
      withResults += Math.min(1, Object.keys(expected).length);
      expect(await resultsOf({ source: localSource(env) }, chosen)).toEqual(expected);
      expect(await resultsOf(shellHost(env), chosen)).toEqual(expected);
    }),
    { numRuns: 30 },
  );
  expect(withResults).toBeGreaterThan(15);
});

/** What agents do to their own records: each takes the lines, and two numbers that pick among them. */
const REWRITES = {
  'history is appended again': (lines, from, to) =>
    lines.toSpliced(to + 1, 0, ...lines.slice(Math.min(from, to), to + 1)),
  'a reply is written again with more output': (lines, from, to) =>
    lines.toSpliced(Math.max(from, to) + 1, 0, lines[from].replace('"output_tokens":10', '"output_tokens":25')),
  'the branch changes': (lines, from) => lines.map((line, at) => (at < from ? line : line.replace('"main"', '"fix"'))),
  'a record loses its time': (lines, at) => lines.with(at, lines[at].replace('"timestamp"', '"time"')),
  'a record is from another session': (lines, at) =>
    lines.with(at, lines[at].replace(/"sessionId":"\d/, '"sessionId":"9')),
};

test('usage, on random transcripts whose records are repeated and changed', async () => {
  const limits = fc.constantFrom(null, { primary: { used_percent: 42, window_minutes: 300 } });
  const timedStep = fc.tuple(step, limits, fc.constantFrom(90_000, 90_000, 90_000, 1, 0, -90_000));
  const rewrite = fc.tuple(fc.constantFrom(...Object.keys(REWRITES)), fc.nat(30), fc.nat(30));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(claudeFile, codexFile),
      fc.array(timedStep, { minLength: 2, maxLength: 6 }),
      fc.array(rewrite, { minLength: 1, maxLength: 3 }),
      async (write, steps, rewrites) => {
        let at = 1.7e12;
        const timed = steps.map(([one, limits, gap]) => ({ ...one, limits, at: (at += gap) }));
        const [[path, text]] = Object.entries(write(uuidOf(1), timed));
        let lines = text.split(/(?<=\n)/);
        for (const [name, from, to] of rewrites) lines = REWRITES[name](lines, from % lines.length, to % lines.length);
        const source = sourceWith({ [path]: lines.join('') });
        const expected = await resultsOf({ source }, { kind: 'usage' }, { adapters: thorough });
        expect(await resultsOf({ source }, { kind: 'usage' })).toEqual(expected);
      },
    ),
    {
      numRuns: 400,
      examples: [
        [
          claudeFile,
          [[{ run: 'ls' }, null, 1]],
          [
            ['the branch changes', 1, 0],
            ['a reply is written again with more output', 0, 1],
          ],
        ],
      ],
    },
  );
});

test('a request with no time of its own is dated by the reply before it', async () => {
  const [[path, text]] = Object.entries(codexFile(uuidOf(1), [{ at: 1.7e12, reply: 'Done' }]));
  const source = sourceWith({ [path]: text.replace(/"timestamp"(?=.*token_count)/, '"time"') });
  const [{ result }] = Object.values(await resultsOf({ source }, { kind: 'usage' }));
  expect(result.minutes.map(([minute]) => minute)).toEqual([Math.floor(1.7e12 / 60_000)]);
});

test.each([claudeFile, codexFile])(
  'usage reads a plain transcript without its calls, and one that asks in full',
  async (write) => {
    const callsRead = async (last) => {
      const events = [];
      const spied = adapters.map((adapter) => ({
        ...adapter,
        read: (...args) => adapter.read(...args).map((event) => (events.push(event), event)),
      }));
      const steps = [{ prompt: 'Go' }, { run: 'ls' }, last].map((one, order) => ({ ...one, at: 1.7e12 + order }));
      const found = await resultsOf(
        { source: sourceWith(write(uuidOf(1), steps)) },
        { kind: 'usage' },
        { adapters: spied },
      );
      expect(Object.values(found)[0].result.minutes[0][2]).toMatchObject({ input: 200, output: 20 });
      return events.filter(({ kind }) => kind === 'call').length;
    };
    expect([await callsRead({ reply: 'Done' }), await callsRead({ ask: 'Which?' })]).toEqual([0, 2]);
  },
);

test('on what the real agents wrote', async () => {
  const files = {};
  for (const name of readdirSync('fixtures/claude'))
    files[`.claude/projects/-p/${name}`] = readFileSync(`fixtures/claude/${name}`);
  // Each scenario's last moment has its whole transcripts.
  for (const name of new Map(momentNames().map((name) => [dirname(name), name])).values()) {
    const moment = loadMoment(name);
    for (const { path, content } of moment.files) files[relative(moment.env.HOME, path)] = content;
  }
  const jobs = [
    { kind: 'usage' },
    { kind: 'audit' },
    ...['e', 'BUILD.sh'].flatMap((word) =>
      [false, true].map((toolOutput) => ({ kind: 'search', words: [word], toolOutput })),
    ),
  ];
  const source = sourceWith(files);
  for (const chosen of jobs) {
    const expected = await resultsOf({ source }, chosen, { adapters: thorough });
    expect(Object.keys(expected).length).toBeGreaterThan(3);
    expect(await resultsOf({ source }, chosen)).toEqual(expected);
  }
});

test('a remote search sends only the lines that can match', async () => {
  const home = temporaryFolder();
  const bulk = Array.from({ length: 20 }, () => ({ at: 1.7e12, run: 'ls', output: 'x'.repeat(50_000) }));
  const files = {
    ...claudeFile(uuidOf(1), [...bulk, { at: 1.7e12, prompt: 'needle' }]),
    ...codexFile(uuidOf(2), [{ at: 1.7e12, prompt: 'y'.repeat(1e6) }]),
  };
  for (const [path, lines] of Object.entries(files)) disk.write(join(home, path), lines);
  const host = shellHost({ HOME: home, PATH: process.env.PATH }, (argv) => [
    'sh',
    '-c',
    '"$@" | tee "$HOME/sent"',
    'sh',
    ...argv,
  ]);
  expect(Object.keys(await resultsOf(host, { kind: 'search', words: ['needle'], toolOutput: true }))).toHaveLength(1);
  expect(readFileSync(join(home, 'sent')).length).toBeLessThan(100_000);
});
