import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { poll } from '../../../src/machine/source/poll.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** The paths of the first glance, among a thousand files that are named by their age. */
async function glancedWith(inUse) {
  const files = Array.from({ length: 1000 }, (_, age) => ({ path: `/${age}`, size: 1, modifiedAt: -age, inode: '1' }));
  const glances = [];
  const looks = { glance: async (paths) => void glances.push(paths), search: async () => {} };
  onTestFinished(
    poll(
      files,
      () => {},
      looks,
      () => inUse,
    ),
  );
  await vi.advanceTimersByTimeAsync(1000);
  return glances[0];
}

const named = (count) => Array.from({ length: count }, (_, age) => `/${age}`);

test('a glance takes in the newest files, and an old one that is in use, but none that is not watched', async () => {
  expect(await glancedWith(['/3', '/999', '/elsewhere'])).toEqual([...named(64), '/999']);
});

test('a glance fits one command line, however many files are in use', async () => {
  expect(await glancedWith(named(1000))).toEqual(named(200));
});

test.each([
  ['a quick search stands in for a glance', 10, 'gsggggsgggg'],
  ['a slow search holds up no glance', 300, 'gsgggggsgggg'],
])('%s', async (_name, searchTakes, expected) => {
  let taken = '';
  const looks = {
    glance: async () => void (taken += 'g'),
    search: () => ((taken += 's'), new Promise((resolve) => setTimeout(resolve, searchTakes))),
  };
  onTestFinished(poll([], () => {}, looks));
  await vi.advanceTimersByTimeAsync(12_000);
  expect(taken.slice(0, expected.length)).toBe(expected);
});
