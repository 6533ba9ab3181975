import { expect, test } from 'vitest';
import { nextStop } from '../../../src/features/triage/round.ts';

/** `a1` is session a's first request, and a capital is a session that does not wait. */
const queueOf = (ids) => ids.split(' ').map((id) => ({ id, key: id[0], isWait: /^[a-z]/.test(id) }));

/** Presses the key once for each queue, from where the press before it led. */
function visits(queues, here) {
  let round = { visited: [], key: undefined };
  return queues.map((ids) => {
    const step = nextStop(queueOf(ids), round, round.key ?? here);
    round = step.round;
    return step.stop.id;
  });
}

test('each is visited once, and then a new round begins', () => {
  expect(visits(Array(5).fill('a1 b1 E F'))).toEqual(['a1', 'b1', 'E', 'F', 'a1']);
});

test('an agent that asks again comes after the older waits, and before any finish', () => {
  expect(visits(['a1 b1 c1 F', ...Array(4).fill('b1 c1 a2 F')])).toEqual(['a1', 'b1', 'c1', 'a2', 'F']);
});

test('if it is the only one that waits, the user stays with it', () => {
  expect(visits(['a1 F', 'a2 F', 'a2 F'])).toEqual(['a1', 'a2', 'F']);
});

test('a user who is already at the longest wait moves on, and one who is at another goes to it', () => {
  expect(visits(['a1 b1 F', 'a1 b1 F'], 'a')).toEqual(['b1', 'F']);
  expect(visits(['a1 b1 F'], 'b')).toEqual(['a1']);
});
