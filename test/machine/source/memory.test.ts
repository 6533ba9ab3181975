import { expect, test } from 'vitest';
import { MemorySource } from '../../../src/machine/source/memory.ts';
import { Unreachable } from '../../../src/machine/source/source.ts';
import { sourceContract } from './contract.ts';

sourceContract(
  () => {
    const source = new MemorySource();
    source.makeFolder(source.machine.home);
    return { source, files: source };
  },
  { isReal: false },
);

test('runs commands by the answer that it is given', async () => {
  const source = new MemorySource();
  source.answer = (words) => ({ status: 0, stdout: words.join('+') });
  expect(await source.run([['a', 'b']])).toEqual([{ status: 0, stdout: 'a+b' }]);
});

test('rejects every call during an outage', async () => {
  const source = new MemorySource();
  source.outage = new Unreachable('lost', 'connection lost');
  await expect(source.connect()).rejects.toBe(source.outage);
  await expect(source.stat(['/a'])).rejects.toBe(source.outage);
});
