import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SETTLE_MS } from '../../../src/features/notify/occasion.ts';
import { watchOccasions } from '../../../src/features/notify/watch.ts';
import { active, failed, finished, scriptedFleet, waiting } from '../../cli/states.ts';

const START = 1_000_000;
beforeEach(() => void vi.useFakeTimers({ now: START }));
afterEach(() => void vi.useRealTimers());

function watch(first) {
  const fleet = scriptedFleet([], 'connecting');
  const told = [];
  const stop = watchOccasions(fleet, Date.now, (state, { kind }) => told.push(`${state.id} ${kind}`));
  function step(sessions, link = 'up', lasts = SETTLE_MS) {
    fleet.set(sessions, link);
    vi.advanceTimersByTime(lasts);
  }
  step(first);
  return { told, step, stop };
}

test('a concern is told once while it lasts, and does not stand in for the finish that follows', () => {
  const { told, step } = watch([active('a')]);
  const concerns = (kind, since) => ({ concerns: [{ kind, text: '', since }] });
  step([active('a', concerns('context', 1))]);
  step([active('a', concerns('overlap', 2))]);
  step([active('a', concerns('overlap', 3))]);
  step([finished('a', 4, concerns('overlap', 3))]);
  step([active('a', concerns('overlap', 5))]);
  expect(told).toEqual(['a concern', 'a finish']);
});

test('each new request, error and finish is told once', () => {
  const { told, step } = watch([active('a')]);
  for (const state of [
    waiting('a', '1'),
    waiting('a', '1'),
    waiting('a', '2'),
    failed('a', 5),
    finished('a', 6),
    finished('a', 6),
  ])
    step([state]);
  expect(told).toEqual(['a request', 'a request', 'a error', 'a finish']);
});

test('nothing is told at start-up, nor as history is read', () => {
  const present = [waiting('a', '1'), failed('b', 5), finished('c', 5)];
  const { told, step } = watch([...present, active('long', { complete: false })]);
  step([...present, waiting('long', '1'), finished('older', 5)]);
  expect(told).toEqual([]);
});

test('a session that starts with a request is told', () => {
  const { told, step } = watch([]);
  step([waiting('a', '1', { since: Date.now() })]);
  expect(told).toEqual(['a request']);
});

test('nothing is told on a reconnect, and what comes after it is', () => {
  const { told, step } = watch([waiting('a', '1'), active('b')]);
  step([waiting('a', '1', { stale: true }), active('b', { stale: true })], 'down');
  const duringOutage = Date.now() - 1;
  step([waiting('a', '1'), active('b')]);
  step([waiting('a', '1'), finished('b', duringOutage)]);
  expect(told).toEqual([]);
  step([waiting('a', '2', { since: Date.now() })]);
  expect(told).toEqual(['a request']);
});

test('a maybe is not told until it is certain', () => {
  const { told, step } = watch([active('a')]);
  step([waiting('a', '1', { certain: false })]);
  expect(told).toEqual([]);
  step([waiting('a', '1')]);
  expect(told).toEqual(['a request']);
});

test('a request that is named late, or that comes and goes, is told once', () => {
  const { told, step } = watch([active('a')]);
  step([waiting('a', 'some prompt')], 'up', 50);
  for (const state of [waiting('a', 'call'), active('a'), waiting('a', 'call')]) step([state]);
  expect(told).toEqual(['a request']);
});

test('a request that is answered at once is not told, nor any after the stop', () => {
  const { told, step, stop } = watch([active('a')]);
  step([waiting('a', '1')], 'up', 50);
  step([active('a')]);
  step([waiting('a', '2')], 'up', 50);
  stop();
  step([waiting('a', '2')]);
  expect(told).toEqual([]);
});

test("other rows' changes do not put a notice off", () => {
  const { told, step } = watch([active('a')]);
  for (let count = 0; count < 10; count++) step([waiting('a', '1'), active(`b${count}`)], 'up', SETTLE_MS / 10);
  expect(told).toEqual(['a request']);
});
