import { expect, test } from 'vitest';
import { loadMoment, momentNames, replay } from '../support/replay.ts';
import { judge } from './judge.mjs';

test.for(momentNames())('%s', async (name) => {
  expect(judge(await replay(name), loadMoment(name).truths, false)).toEqual([]);
});
