// A thread that takes its share of a scan of this machine. It is bundled on its own.
import { parentPort, workerData } from 'node:worker_threads';
import { adapters } from '../../../adapters/index.ts';
import { localSource } from '../../../machine/source/local.ts';
import { usePrices } from '../../../session/pricing/prices.ts';
import { type WorkerInput, type WorkerReport, claimFiles } from './worker-pool.ts';
import { filesIn, keyOf } from './files.ts';
import { digesterFor } from './jobs.ts';

async function work({ inventory, digestOptions, keys, queue, prices }: WorkerInput): Promise<void> {
  usePrices(prices);
  const files = new Map(
    (await filesIn(inventory, localSource(process.env), adapters)).map((file) => [keyOf(file), file]),
  );
  const digest = digesterFor(digestOptions);
  for (const at of claimFiles(queue)) {
    const file = files.get(keys[at]!);
    parentPort?.postMessage([at, file ? await digest(file) : 'it was deleted during the scan'] satisfies WorkerReport);
  }
}

void work(workerData as WorkerInput);
