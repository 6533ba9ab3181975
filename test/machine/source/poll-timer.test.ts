import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { everyPoll, msUntilNextPoll } from '../../../src/machine/source/poll-timer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('looks that begin at different times fall on the same beats, until they are stopped', () => {
  const [early, late] = [[], []];
  const stopEarly = everyPoll(() => early.push(performance.now()));
  vi.advanceTimersByTime(400);
  const stopLate = everyPoll(() => late.push(performance.now()));
  vi.advanceTimersByTime(1500);
  stopLate();
  vi.advanceTimersByTime(1000);
  stopEarly();
  expect({ early, late }).toEqual({ early: [900, 1800, 2700], late: [900, 1800] });
});

test('a timer that fires early waits for the beat after', () => {
  vi.advanceTimersByTime(899);
  expect(msUntilNextPoll()).toBe(901);
});

test('a period that no timer can hold waits as long as one can', () => {
  expect(msUntilNextPoll(1e13)).toBe(2 ** 31 - 1);
});
