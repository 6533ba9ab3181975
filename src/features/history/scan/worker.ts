// A thread that takes its share of a scan of this machine. It is bundled on its own.
import { parentPort, workerData } from 'node:worker_threads';
import { adapters } from '../../../adapters/index.ts';
import { localSource } from '../../../machine/source/local.ts';
import { usePrices } from '../../../session/pricing/prices.ts';
import { claimFiles, digestInBatches } from './queue.ts';
import type { WorkerInput } from './worker-pool.ts';
import { filesIn, keyOf } from './files.ts';
import { digesterFor, type DigestOutcome } from './jobs.ts';

async function work({ inventory, digestOptions, keys, queue, thread, prices }: WorkerInput): Promise<void> {
  usePrices(prices);
  const files = new Map(
    (await filesIn(inventory, localSource(process.env), adapters)).map((file) => [keyOf(file), file]),
  );
  const digest = digesterFor(digestOptions);
  const digestAt = async (at: number): Promise<DigestOutcome> => {
    const file = files.get(keys[at]!);
    return file ? digest(file) : 'it was deleted during the scan';
  };
  await digestInBatches(claimFiles(queue, thread), digestAt, (reports) => parentPort?.postMessage(reports));
}

void work(workerData as WorkerInput);
