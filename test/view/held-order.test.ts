import { expect, test } from 'vitest';
import { inOrderOf, listRows } from '../../src/view/rows.ts';
import { sessions, staleSessions } from './sample.ts';

const places = (rows) => rows.map(({ state, group }) => [state.key, group]);

test('while a host goes down under the keys, only the first key pays for putting the rows in their old order', () => {
  const [before, after] = [sessions, staleSessions].map((states) => listRows(states, () => false));
  expect(places(after)).not.toEqual(places(before));
  const held = inOrderOf(before, after);
  expect(places(held)).toEqual(places(before));
  // What is drawn from a list is kept for as long as the list and its rows are the same objects.
  expect(inOrderOf(held, after)).toBe(held);
  expect(inOrderOf(held, [...after]).filter((row) => !held.includes(row))).toEqual([]);
});
