// A thread that takes its share of a scan of this machine. It is bundled on its own.
import { parentPort, workerData } from 'node:worker_threads';
import { adapters } from '../../../adapters/index.ts';
import { localSource } from '../../../machine/source/local.ts';
import { type WorkerInput, type WorkerReport, claimFiles } from './worker-pool.ts';
import { digester } from './digester.ts';
import { filesIn } from './files.ts';

async function work({ inventory, digestOptions, queue }: WorkerInput): Promise<void> {
  const [files, digest] = [filesIn(inventory, localSource(process.env), adapters), digester(digestOptions)];
  for (const at of claimFiles(queue)) parentPort?.postMessage([at, await digest(files[at]!)] satisfies WorkerReport);
}

void work(workerData as WorkerInput);
