import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { FileList } from '../../../src/machine/source/file-list.ts';
import { poll } from '../../../src/machine/source/poll.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** The paths of the first check, among a thousand files that are named by their age. */
async function checkedWith(inUse) {
  const files = Array.from({ length: 1000 }, (_, age) => ({ path: `/${age}`, size: 1, modifiedAt: -age, inode: '1' }));
  const checks = [];
  const poller = { check: async (paths) => void checks.push(paths), search: async () => {} };
  onTestFinished(
    poll(
      new FileList(files),
      () => {},
      poller,
      () => inUse,
    ),
  );
  await vi.advanceTimersByTimeAsync(1000);
  return checks[0];
}

const named = (count) => Array.from({ length: count }, (_, age) => `/${age}`);

test('a check takes in the newest files, and an old one that is in use, but none that is not watched', async () => {
  expect(await checkedWith(['/3', '/999', '/elsewhere'])).toEqual([...named(64), '/999']);
});

test('a check fits one command line, however many files are in use', async () => {
  expect(await checkedWith(named(1000))).toEqual(named(200));
});

test.each([
  ['a quick search stands in for a check', 10, 'gsggggsgggg'],
  ['a slow search holds up no check', 300, 'gsgggggsgggg'],
])('%s', async (_name, searchTakes, expected) => {
  let taken = '';
  const poller = {
    check: async () => void (taken += 'g'),
    search: () => ((taken += 's'), new Promise((resolve) => setTimeout(resolve, searchTakes))),
  };
  onTestFinished(poll(new FileList(), () => {}, poller));
  await vi.advanceTimersByTimeAsync(12_000);
  expect(taken.slice(0, expected.length)).toBe(expected);
});
