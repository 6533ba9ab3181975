import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { toRows } from '../../src/session/row.ts';
import { loadMoment, momentNames, sourceAt, statesAt } from '../support/replay.ts';
import { judge } from './judge.mjs';

test.for(momentNames())('%s is right, and the same from the cache', async (name) => {
  const moment = loadMoment(name);
  const [source, cacheFolder] = [await sourceAt(moment), mkdtempSync(join(tmpdir(), 'fleetwatch-cache-'))];
  onTestFinished(() => rmSync(cacheFolder, { recursive: true }));
  const look = async () => toRows(await statesAt(moment, source, { cacheFolder, rowsOnly: true }));
  const rows = await look();
  expect(judge(rows, moment.truths, false)).toEqual([]);
  expect(await look()).toEqual(rows);
});
