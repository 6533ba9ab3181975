// A thread that takes its share of a survey of this machine. It is bundled on its own.
import { parentPort, workerData } from 'node:worker_threads';
import { adapters } from '../../adapters/index.ts';
import { localSource } from '../../source/local.ts';
import type { Orders, Report } from './crew.ts';
import { digest, surveyCheckpoints } from './digest.ts';
import { filesIn } from './files.ts';

async function work({ inventory, cacheFolder, taken }: Orders): Promise<void> {
  const files = filesIn(inventory, localSource(process.env), adapters);
  const checkpoints = surveyCheckpoints(cacheFolder);
  for (;;) {
    const at = Atomics.add(taken, 0, 1);
    const file = files[at];
    if (!file) return;
    parentPort?.postMessage([at, await digest(file, checkpoints)] satisfies Report);
  }
}

void work(workerData as Orders);
