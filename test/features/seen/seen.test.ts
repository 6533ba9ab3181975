import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { MAX_MARKS } from '../../../src/features/seen/marks.ts';
import { openSeen } from '../../../src/features/seen/seen.ts';
import { active, failed, finished, stateOf } from '../../cli/states.ts';
import { createWorld, SOON } from '../../cli/world.ts';

const newFile = () => `${createWorld().home}/state/seen.json`;
const [a, b] = [finished('a', 200), finished('b', 200)];

test('only a turn that ended well since the watching began is new', () => {
  const interrupted = stateOf('e', { state: 'idle' }, { session: { turn: { phase: 'interrupted', at: 200 } } });
  const onFastClock = finished('f', 200, { clockOffset: 150 });
  const states = [a, finished('b', 50), active('c'), failed('d', 200), interrupted, onFastClock];
  expect(states.filter(openSeen({ from: 100 }).isNew)).toEqual([a]);
});

test('a mark holds for one turn', () => {
  const seen = openSeen({ from: 100 });
  seen.mark([a]);
  expect([a, finished('a', 300)].map(seen.isNew)).toEqual([false, true]);
});

test('both the new and the seen survive a restart, in a private file with a version', () => {
  const file = newFile();
  const first = openSeen({ from: 100, file });
  first.witness([a, b]);
  first.mark([b]);
  expect([a, b, finished('unwatched', 200)].map(openSeen({ from: 900, file }).isNew)).toEqual([true, false, false]);
  expect(JSON.parse(readFileSync(file, 'utf8')).version).toBe(1);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("two dashboards keep and see each other's marks, even after a write is lost", async () => {
  const file = newFile();
  const [one, two] = [openSeen({ from: 100, file }), openSeen({ from: 100, file })];
  for (const seen of [one, two]) onTestFinished(seen.subscribe(() => {}));
  one.mark([a]);
  const beforeRace = readFileSync(file);
  two.mark([b]);
  writeFileSync(file, beforeRace);
  await expect
    .poll(() => [one, two, openSeen({ from: 100, file })].some((seen) => [a, b].some(seen.isNew)), SOON)
    .toBe(false);
});

test('the file keeps only the latest marks', () => {
  const file = newFile();
  openSeen({ from: 0, file }).witness(Array.from({ length: MAX_MARKS + 5 }, (_, at) => finished(`s${at}`, at)));
  const { marks } = JSON.parse(readFileSync(file, 'utf8'));
  expect([marks.length, marks.at(-1).key]).toEqual([MAX_MARKS, 's5']);
});

test.each(['', '{"version":1,"marks":[', '{"version":1,"marks":[null,{"key":3}]}'])(
  'a damaged file %j is replaced',
  (text) => {
    const file = createWorld().write('seen.json', text);
    openSeen({ from: 100, file }).mark([a]);
    expect([a, b].map(openSeen({ from: 100, file }).isNew)).toEqual([false, true]);
  },
);

test("marks still work where the file is a newer version's, or cannot be written", () => {
  const newer = createWorld().write('seen.json', '{"version":2}');
  for (const file of [newer, `${newer}/below`]) {
    const seen = openSeen({ from: 100, file });
    seen.mark([a]);
    expect(seen.isNew(a)).toBe(false);
  }
  expect(readFileSync(newer, 'utf8')).toBe('{"version":2}');
});

test('a mark made while the clock ran fast hides no later finish, in this run or the next', () => {
  const file = newFile();
  let time = 7_200_000;
  const seen = openSeen({ from: time, file, now: () => time });
  seen.mark([finished('a', time)]);
  time = 1000;
  const later = finished('a', time);
  seen.witness([later]);
  const nextRun = () => openSeen({ from: Infinity, file, now: () => time });
  expect([seen.isNew(later), nextRun().isNew(later)]).toEqual([true, true]);
  seen.mark([later]);
  expect([seen.isNew(later), nextRun().isNew(later)]).toEqual([false, false]);
});
