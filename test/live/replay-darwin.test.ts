import { expect, test } from 'vitest';
import { showAsMac } from '../support/darwin/moment.ts';
import { loadMoment, momentNames, replay } from '../support/replay.ts';
import { judge, judgeCertain } from './judge.mjs';

/** What a Mac does not let us tell for sure. */
const ONLY_MAYBE = new Set<string>([]);

test.for(momentNames())('%s', async (name) => {
  const [rows, { truths }] = [await replay(name, undefined, showAsMac), loadMoment(name)];
  expect(judgeCertain(rows, truths)).toEqual([]);
  expect(judge(rows, truths, false).length > 0).toBe(ONLY_MAYBE.has(name));
});
