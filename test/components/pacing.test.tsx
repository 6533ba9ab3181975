import { expect, test } from 'vitest';
import { active, finished, shell } from '../support/states.ts';
import { openDashboard } from './harness.tsx';

const atStep = (step) => [active('a', shell(`step-${step}`), 5), active('b', undefined, 4)];

test('new data is drawn at once, then at most twenty times a second, and a key never waits for that', async () => {
  const { change, wait, screen, frames, press, selected } = await openDashboard(atStep(0));
  change(atStep(1));
  await wait(0);
  expect(screen()).toContain('step-1');

  const before = frames.length;
  for (let step = 2; step <= 101; step++) {
    change(atStep(step));
    await wait(10);
  }
  expect(frames.length - before).toBe(20);
  expect(screen()).toContain('step-101');

  change(atStep(102));
  await press('j');
  expect(selected()).toMatch(/ {2}b /);
});

test('a change that cannot be seen draws nothing', async () => {
  const { change, wait, frames } = await openDashboard(atStep(0));
  const before = frames.length;
  change(atStep(0));
  await wait(1000);
  expect(frames).toHaveLength(before);
});

test('an idle screen wakes once a minute', async () => {
  const { wait, fleet, screen } = await openDashboard([finished('a', 'Done.', 40)]);
  fleet.state.mockClear();
  await wait(59_000);
  expect(fleet.state).not.toHaveBeenCalled();
  await wait(1000);
  expect(fleet.state).toHaveBeenCalledOnce();
  expect(screen()).toMatch(/14:33\n.*\n.* 41m /);
});
