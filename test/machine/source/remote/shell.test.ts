import { expect, test } from 'vitest';
import { shellHost } from '../../../support/sshd.mjs';
import { sourceContract } from '../contract.ts';
import { disk, PATIENTLY, sourceFor, temporaryFolder, watchSizes } from '../machines.ts';

sourceContract(() => ({ source: sourceFor(shellHost({ home: temporaryFolder() })) }));

test.runIf(process.platform === 'linux')('sees an old file restored in place with its old time', async () => {
  const home = temporaryFolder();
  // Only the 64 newest are checked on every poll.
  for (let age = 0; age < 70; age++) disk.write(`${home}/${age}`, 'x', Date.UTC(2020) - age * 1000);
  const source = sourceFor(shellHost({ home }));
  await source.connect();
  const { sizes } = await watchSizes(source, home);
  // A folder that is new is walked twice, which finds the first two in any case.
  for (const name of ['67', '68', '69']) {
    disk.write(`${home}/${name}`, 'restored', Date.UTC(2019));
    await expect.poll(sizes, PATIENTLY).toHaveProperty(name, 8);
  }
});
