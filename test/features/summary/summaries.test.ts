import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import {
  MAX_RUNNING,
  MAX_FAILURES_IN_A_ROW,
  openSummaries,
  MAX_STARTS_PER_MINUTE,
} from '../../../src/features/summary/summaries.ts';
import { active, failed, finished, waiting } from '../../cli/states.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function open(answer = async ({ id }) => `About ${id}.`, all = false) {
  const ask = vi.fn<typeof answer>(answer);
  return { ...openSummaries({ ask, all }), asked: () => ask.mock.calls.map(([{ id }]) => id) };
}
const many = (count) => Array.from({ length: count }, (_, index) => waiting(`s${index}`, '1'));

test('unasked, only certain waits and errors are summarised, and any other on request', async () => {
  const summaries = open();
  const others = [
    active('c'),
    finished('d', 1),
    waiting('e', '1', { certain: false }),
    waiting('f', '1', { stale: true }),
  ];
  summaries.offer([waiting('a', '1'), failed('b', 1), ...others]);
  summaries.request(active('c'));
  expect(summaries.isPending(active('c'))).toBe(true);
  await summaries.drained();
  expect(summaries.asked()).toEqual(['a', 'b', 'c']);
  expect(summaries.of(active('c'))).toBe('About c.');
});

test('a summary is made once, and is not shown for a later request', async () => {
  const summaries = open();
  for (let count = 0; count < 3; count++) {
    summaries.offer([waiting('a', '1')]);
    await summaries.drained();
  }
  expect(summaries.asked()).toEqual(['a']);
  expect([waiting('a', '1'), waiting('a', '2')].map(summaries.of)).toEqual(['About a.', undefined]);
});

test('few run at once', () => {
  const summaries = open(() => new Promise(() => {}));
  summaries.offer(many(10));
  expect(summaries.asked()).toHaveLength(MAX_RUNNING);
});

test('only so many start in a minute, and the rest follow', async () => {
  const summaries = open();
  summaries.offer(many(MAX_STARTS_PER_MINUTE + 5));
  await vi.advanceTimersByTimeAsync(59_000);
  expect(summaries.asked()).toHaveLength(MAX_STARTS_PER_MINUTE);
  await vi.advanceTimersByTimeAsync(1000);
  expect(new Set(summaries.asked()).size).toBe(MAX_STARTS_PER_MINUTE + 5);
});

test('a command that keeps failing is left alone until the user asks', async () => {
  const summaries = open(async () => ' \n');
  summaries.offer(many(20));
  await summaries.drained();
  const tries = summaries.asked().length;
  expect(tries).toBeLessThan(MAX_FAILURES_IN_A_ROW + MAX_RUNNING);
  expect(summaries.problem()).toBe('the summary command printed nothing');
  summaries.request(waiting('s0', '1'));
  expect(summaries.asked()).toHaveLength(tries + 1);
});
