import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Throttle } from '../../src/fleet/throttle.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function runsFor(requestsASecond) {
  const work = vi.fn<() => Promise<void>>(async () => {});
  const throttle = new Throttle(work);
  for (let at = 0; at < requestsASecond * 20; at++) {
    throttle.request();
    await vi.advanceTimersByTimeAsync(1000 / requestsASecond);
  }
  return { work, throttle };
}

test('a trickle is served one by one', async () => {
  expect((await runsFor(10)).work).toHaveBeenCalledTimes(200);
});

test('a flood is served about once a second, but one who insists never waits', async () => {
  const { work, throttle } = await runsFor(100);
  expect(work.mock.calls.length).toBeLessThan(40);
  work.mockClear();
  throttle.requestNow();
  await vi.advanceTimersByTimeAsync(1);
  expect(work).toHaveBeenCalledOnce();
});
