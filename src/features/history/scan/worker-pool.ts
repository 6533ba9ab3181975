import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { logError } from '../../../machine/log.ts';
import { type PriceSettings, pricesInUse } from '../../../session/pricing/prices.ts';
import type { Inventory } from './files.ts';
import type { DigestOptions, DigestOutcome } from './jobs.ts';
import { claimFiles, closeQueue, digestInBatches, openQueue, type Report, type SharedQueue } from './queue.ts';

const MAX_WORKERS = 5;
/** A worker takes about as long to start as this much takes to read. */
const BYTES_WORTH_A_WORKER = 16 * 2 ** 20;

export interface WorkerInput {
  inventory: Inventory;
  digestOptions: DigestOptions;
  /** Which transcript each number stands for. A database may change between two threads' lists of its sessions. */
  keys: string[];
  queue: SharedQueue;
  /** The main thread is 0. */
  thread: number;
  prices: PriceSettings;
}

export interface PoolControl {
  /** Stops the work, which then rejects. */
  signal?: AbortSignal;
  /** This thread has keys to answer, so it reads no file that a worker can. */
  inBackground?: boolean;
}

interface PoolWork extends PoolControl {
  /** Of each file. One vendor's are one kind. */
  kinds: readonly string[];
  bytes: number;
  /** How many this thread reads at once. */
  concurrency: number;
  digestAt: (at: number) => Promise<DigestOutcome>;
  onReports: (reports: readonly Report[]) => Promise<void>;
}

/** Shares numbered files between this thread and, where a script is given and it pays, worker threads. */
export async function runInPool(
  work: PoolWork,
  workerSetup?: Omit<WorkerInput, 'queue' | 'thread' | 'prices'> & { script: string },
): Promise<void> {
  const { kinds, signal, inBackground } = work;
  signal?.throwIfAborted();
  if (kinds.length === 0) return;
  const queue = openQueue(kinds);
  const { promise: allReported, resolve, reject } = Promise.withResolvers<void>();
  signal?.addEventListener('abort', () => reject(signal.reason));
  const undigested = new Set(kinds.keys());
  let unreported = kinds.length;

  function receive(reports: readonly Report[]): Promise<void> {
    for (const [at] of reports) undigested.delete(at);
    return work.onReports(reports).then(() => ((unreported -= reports.length) === 0 ? resolve() : undefined), reject);
  }

  const worthIt = Math.min(MAX_WORKERS, availableParallelism() - 1, Math.floor(work.bytes / BYTES_WORTH_A_WORKER));
  const length = Math.max(worthIt, inBackground ? 1 : 0);
  const workers = workerSetup
    ? Array.from(
        { length },
        (_, at) =>
          new Worker(workerSetup.script, {
            workerData: { ...workerSetup, queue, thread: at + 1, prices: pricesInUse() },
          }),
      )
    : [];
  const exits = workers.map((worker) => {
    worker.on('message', (reports: Report[]) => void receive(reports));
    worker.on('error', (error) => logError('a worker failed', error));
    return new Promise((onExit) => worker.on('exit', onExit));
  });

  // Local reads are synchronous, so without a pause the workers' messages would wait until the end.
  const readFiles = (files: Iterable<number>): Promise<void> =>
    digestInBatches(files, work.digestAt, (reports) => receive(reports).then(() => setImmediate()));

  try {
    const readers = inBackground && workerSetup ? 0 : work.concurrency;
    // A worker may fail, as for lack of descriptors. This thread then reads what is left.
    Promise.all([...exits, ...Array.from({ length: readers }, () => readFiles(claimFiles(queue, 0)))])
      .then(() => readFiles(undigested))
      .catch(reject);
    await allReported;
  } finally {
    undigested.clear();
    closeQueue(queue);
    for (const worker of workers) void worker.terminate();
  }
}
