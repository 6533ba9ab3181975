// A thread that takes its share of a survey of this machine. It is bundled on its own.
import { parentPort, workerData } from 'node:worker_threads';
import { adapters } from '../../../adapters/index.ts';
import { localSource } from '../../../machine/source/local.ts';
import { type Orders, type Report, turns } from './crew.ts';
import { digester } from './digester.ts';
import { filesIn } from './files.ts';

async function work({ inventory, setting, queue }: Orders): Promise<void> {
  const [files, digest] = [filesIn(inventory, localSource(process.env), adapters), digester(setting)];
  for (const at of turns(queue)) parentPort?.postMessage([at, await digest(files[at]!)] satisfies Report);
}

void work(workerData as Orders);
