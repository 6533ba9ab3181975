import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hotspots, repetition, summariseReads } from '../../../src/session/reads/hotspots.ts';
import { emptyLedger, recordCall, recordCompaction } from '../../../src/session/reads/ledger.ts';
import { partsRead } from '../../../src/session/reads/slices.ts';

const cwd = '/shop';
const COMPACTION = Symbol('compaction');
const shell = (command, more) => ({ type: 'shell', command, ...more });
const read = (path, from, to) => ({ type: 'read', path, ...(from && { lines: { from, to } }) });
const patch = (path, movedTo) => ({ type: 'edit', changes: [{ change: 'update', path, movedTo, diff: '' }] });
const failing = (command) => ({ action: shell(command), outcome: 'failed' });

/** A step is a command, an action, a whole call or a compaction. */
function play(steps, ledger = emptyLedger()) {
  for (const step of steps) {
    if (step === COMPACTION) recordCompaction(ledger, 1000);
    else {
      const call = typeof step === 'string' ? { action: shell(step) } : step.action ? step : { action: step };
      recordCall(ledger, { cwd, outcome: 'ok', outputBytes: 100, ...call });
    }
  }
  return ledger;
}

function lastCause(steps) {
  const before = play(steps.slice(0, -1)).causes;
  const after = play(steps).causes;
  return Object.keys(after).filter((cause) => after[cause].count > (before[cause]?.count ?? 0));
}

const lines = (from, to) => `sed -n ${from},${to}p a`;

describe('why a file was read', () => {
  test.each([
    ['a first read', ['cat b', 'cat a'], 'first_read'],
    ['the same name in another folder', ['cat a', shell('cat a', { cwd: 'web' })], 'first_read'],
    ['the next slice', [lines(1, 100), lines(101, 200)], 'new_lines'],
    ['a slice with one new line', [lines(1, 100), lines(1, 101)], 'new_lines'],
    ['a slice across a gap', [lines(1, 10), lines(12, 20), lines(5, 15)], 'new_lines'],
    ['the whole after a slice', [lines(1, 100), 'cat a'], 'new_lines'],
    ['a slice after the whole', ['cat a', lines(5, 9)], 'repeat_in_context'],
    ['a slice across two earlier ones', [lines(11, 20), lines(1, 10), lines(5, 15)], 'repeat_in_context'],
    ['a read tool after a command', [lines(1, 50), read('/shop/a', 10, 20)], 'repeat_in_context'],
    ['the same end twice', ['tail -5 a', 'tail -n 5 a'], 'repeat_in_context'],
    ['the end of a log that grew', ['tail -5 a', { action: shell('tail -5 a'), outputBytes: 101 }], 'new_lines'],
    ['after a patch', ['cat a', patch('a'), 'cat a'], 'changed'],
    ['after a move onto it', ['cat a', patch('b', 'a'), 'cat a'], 'changed'],
    ['after sed -i', ['cat a', 'sed -i s/x/y/ a', 'cat a'], 'changed'],
    ['after a redirection in the same call', ['cat a', 'make > a; cat a'], 'changed'],
    ['after a checkout', ['cat a', 'git checkout main', 'cat a'], 'changed'],
    ['after its folder was restored', ['cat web/a', 'git restore web', 'cat web/a'], 'changed'],
    ['after a command that edited and then failed', ['cat a', failing('echo > a && make'), 'cat a'], 'changed'],
    ['a second slice after one edit', [lines(1, 99), patch('a'), lines(1, 9), lines(50, 60)], 'changed'],
    ['twice after one edit', ['cat a', patch('a'), 'cat a', 'cat a'], 'repeat_in_context'],
    ['after an edit to a look-alike', ['cat web2/a', 'git restore web', 'cat web2/a'], 'repeat_in_context'],
    ['after a failed patch', ['cat a', { action: patch('a'), outcome: 'failed' }, 'cat a'], 'repeat_in_context'],
    ['after a declined edit', ['cat a', { action: shell('rm a'), outcome: 'declined' }, 'cat a'], 'repeat_in_context'],
    ['after a compaction', ['cat a', COMPACTION, 'cat a'], 'repeat_after_compaction'],
    ['twice after a compaction', ['cat a', COMPACTION, 'cat a', 'cat a'], 'repeat_in_context'],
    ['partly lost to a compaction', ['cat a', COMPACTION, lines(1, 9), lines(1, 20)], 'repeat_after_compaction'],
    ['after an edit and a compaction', ['cat a', patch('a'), COMPACTION, 'cat a'], 'changed'],
  ])('%s', (_, steps, cause) => {
    expect(lastCause(steps)).toEqual([cause]);
  });

  test('agrees with a model that keeps every line', () => {
    const range = fc.tuple(fc.integer({ min: 1, max: 12 }), fc.nat(6)).map(([from, more]) => [from, from + more]);
    const steps = fc.array(fc.oneof({ weight: 5, arbitrary: range }, fc.constantFrom('edit', 'compact')), {
      maxLength: 30,
    });
    fc.assert(
      fc.property(steps, (story) => {
        const [current, inContext] = [new Set(), new Set()];
        const repeats = { repeat_in_context: 0, repeat_after_compaction: 0 };
        for (const step of story) {
          if (step === 'edit') current.clear();
          if (typeof step === 'string') {
            inContext.clear();
            continue;
          }
          const wanted = Array.from({ length: step[1] - step[0] + 1 }, (_, at) => step[0] + at);
          if (wanted.every((line) => inContext.has(line))) repeats.repeat_in_context++;
          else if (wanted.every((line) => current.has(line))) repeats.repeat_after_compaction++;
          for (const line of wanted) for (const seen of [current, inContext]) seen.add(line);
        }
        const { causes } = play(
          story.map((step) => ({ edit: patch('a'), compact: COMPACTION })[step] ?? lines(step[0], step[1])),
        );
        expect(Object.keys(repeats).map((cause) => causes[cause]?.count ?? 0)).toEqual(Object.values(repeats));
      }),
    );
  });
});

describe('hotspots', () => {
  test('are ranked by reads and then by path', () => {
    const ledger = play(['cat c', 'cat b', lines(1, 9), 'cat c', read('__proto__'), lines(1, 9), 'tail a']);
    expect(hotspots(ledger)).toMatchObject([
      { path: '/shop/a', reads: 3, partial: 3, bytes: 300, repeats: 1, repeatBytes: 100 },
      { path: '/shop/c', reads: 2, partial: 0 },
      { path: '/shop/__proto__', reads: 1 },
      { path: '/shop/b', reads: 1 },
    ]);
  });

  test('list the parts read from the top down', () => {
    const [file] = hotspots(play([lines(50, 60), 'tail -3 a', 'tail -n +70 a', 'cat a', lines(50, 60)]));
    const parts = partsRead(file).map(({ label, reads }) => `${label} ×${reads}`);
    expect(parts).toEqual(['whole file ×1', '50-60 ×2', '70-end ×1', 'last 3 ×1']);
  });

  test('leave out reads that failed, were declined or are unclear', () => {
    const ledger = play([
      failing('cat a'),
      { action: read('a'), outcome: 'failed' },
      { action: read('a'), outcome: 'declined' },
      'cat $F',
    ]);
    expect(hotspots(ledger)).toEqual([]);
    expect(ledger).toMatchObject({ calls: { read: { count: 4 } }, unclear: { count: 1, commands: ['cat $F'] } });
  });

  test('keep a read that came before a failing test', () => {
    expect(hotspots(play([failing('cat a && npm test')]))).toMatchObject([{ path: '/shop/a', bytes: 50 }]);
  });

  test('share the bytes of one call, which counts once', () => {
    const ledger = play(['cat a b c']);
    expect(hotspots(ledger).map(({ bytes }) => bytes)).toEqual([33, 34, 33]);
    expect(ledger.readCalls).toMatchObject({ count: 1, sizes: { exact: [100] } });
  });

  test('sum the waste, and the part of it since the latest compaction', () => {
    expect(summariseReads(play(['cat a', 'cat a', COMPACTION, 'cat a', 'cat b']))).toMatchObject({
      files: 2,
      reads: { count: 4, bytes: 400 },
      repeats: { count: 2, bytes: 200, tokens: 50 },
      compaction: { at: 1000, repeats: 1 },
    });
  });
});

describe('the repetition mark', () => {
  const times = (count, ...steps) => Array.from({ length: count }, () => steps).flat();
  const mark = (steps, next) => repetition(play(steps), next && shell(next), cwd);

  test.each([
    ['four reads', times(4, 'cat a'), undefined, undefined],
    ['a fifth read under way', times(4, 'cat a'), 'cat a', 5],
    ['the nineteenth, just finished', times(19, 'rg x', 'cat a'), undefined, 19],
    ['another file', times(9, 'cat a'), 'cat b', undefined],
    ['another call since', [...times(9, 'cat a'), 'ls'], undefined, undefined],
    ['paging through a file', Array.from({ length: 9 }, (_, at) => lines(at + 1, at + 1)), lines(20, 30), undefined],
    ['reads with edits between', times(9, 'cat a', patch('b')), 'cat a', undefined],
    ['a failing command', times(6, failing('npm test'), 'ls'), 'npm test', 7],
    ['a failing command that saves its output', times(6, failing('npm test > log')), undefined, 6],
    ['failures with edits between', times(9, patch('a'), failing('npm test')), 'npm test', undefined],
    ['a command that has since passed', [...times(9, failing('npm test')), 'npm test'], 'npm test', undefined],
    ['a command that keeps passing', times(9, 'git status'), 'git status', undefined],
  ])('%s', (_, steps, next, expected) => {
    expect(mark(steps, next)).toBe(expected);
  });
});

test('a ledger carries on the same from its JSON', () => {
  const steps = [lines(1, 9), 'cat a', 'tail b', failing('make'), COMPACTION, 'cat $F', patch('a'), 'cat a', 'tail b'];
  for (let at = 0; at < steps.length; at++) {
    const restored = JSON.parse(JSON.stringify(play(steps.slice(0, at))));
    expect(play(steps.slice(at), restored)).toStrictEqual(play(steps));
  }
});

test('a ledger stops growing, and keeps its totals and its hottest file', () => {
  const round = (at) => [read(`${at + 10_000}`), lines(at + 1, at + 1), failing(`make ${at + 10_000}`), 'cat $F'];
  const rounds = (from, count) => Array.from({ length: count }, (_, at) => round(from + at)).flat();
  const ledger = play(rounds(0, 2100));
  const size = JSON.stringify(ledger).length;
  play(rounds(2100, 1000), ledger);
  expect(JSON.stringify(ledger).length).toBeLessThan(size * 1.02);
  expect(hotspots(ledger)[0]).toMatchObject({ path: '/shop/a', reads: 3100 });
  expect(ledger.readCalls.count).toBe(6200);
});
