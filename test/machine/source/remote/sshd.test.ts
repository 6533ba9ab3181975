import { describe } from 'vitest';
import { lacks, startSshd } from '../../../support/sshd.mjs';
import { sourceContract } from '../contract.ts';
import { sourceFor, temporaryFolder } from '../machines.ts';

const throughSshd = (options) => async () => ({
  source: sourceFor(await startSshd({ home: temporaryFolder(), ...options })),
});

describe.skipIf(lacks('sshd'))('through sshd', () => {
  sourceContract(throughSshd({}));
});

describe.skipIf(process.platform !== 'linux' || lacks('sshd', 'busybox'))('through sshd, with only busybox', () => {
  sourceContract(throughSshd({ tools: 'busybox' }));
});
