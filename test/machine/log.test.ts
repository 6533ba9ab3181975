import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { logError, openLog } from '../../src/machine/log.ts';

test('no part of a message reaches the log, even one that looks like a stack frame', () => {
  const folder = mkdtempSync(join(tmpdir(), 'fw-log-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  openLog(join(folder, 'log'));
  const quoting = () => new SyntaxError('bad input\n    at secret (/secret.js:1:2)\nsecret');
  const reworded = quoting();
  expect(reworded.stack).toContain('secret');
  reworded.message = 'other words';
  for (const error of [quoting(), reworded, 'secret']) logError('failed', error);

  const text = readFileSync(join(folder, 'log'), 'utf8');
  expect(text).not.toContain('secret');
  expect(JSON.parse(text.split('\n')[0])).toMatchObject({
    error: 'SyntaxError',
    stack: expect.arrayContaining([expect.stringContaining('log.test.ts')]),
  });
});
