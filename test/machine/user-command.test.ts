import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { expect, test, vi } from 'vitest';
import { runUserCommand } from '../../src/machine/user-command.ts';

vi.mock('node:child_process', async (original) => {
  const real = await original<typeof import('node:child_process')>();
  return { ...real, spawn: vi.fn<typeof real.spawn>(real.spawn) };
});

const cat = (input) => runUserCommand({ line: 'cat', env: process.env, timeout: 60_000 }, input);

test('sixteen run at once, and the rest wait their turn', async () => {
  const inputs = Array.from({ length: 20 }, (_, at) => String(at));
  const outputs = Promise.all(inputs.map(cat));
  expect(spawn).toHaveBeenCalledTimes(16);
  expect(await outputs).toEqual(inputs);
});

test('with no descriptor left, it fails with the cause', async () => {
  const child = new EventEmitter();
  vi.mocked(spawn).mockReturnValueOnce(child);
  const output = cat('');
  child.emit('error', new Error('spawn /bin/sh EMFILE'));
  await expect(output).rejects.toThrow('could not start: spawn /bin/sh EMFILE');
});
