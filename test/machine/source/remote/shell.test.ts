import { shellHost } from '../../../support/sshd.mjs';
import { sourceContract } from '../contract.ts';
import { sourceFor, temporaryFolder } from '../machines.ts';

sourceContract(() => ({ source: sourceFor(shellHost({ home: temporaryFolder() })) }));
