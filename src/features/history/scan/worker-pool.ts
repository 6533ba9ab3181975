import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { logError } from '../../../machine/log.ts';
import { type PriceSettings, pricesInUse } from '../../../session/pricing/prices.ts';
import type { Inventory } from './files.ts';
import type { DigestOptions, DigestOutcome } from './jobs.ts';

const MAX_WORKERS = 5;
/** A worker takes about as long to start as this much takes to read. */
const BYTES_WORTH_A_WORKER = 16 * 2 ** 20;

/** The files to read are numbered from 0. */
interface SharedQueue {
  count: number;
  /** Shared by all threads: how many of them have been taken. */
  taken: Int32Array;
}

export interface WorkerInput {
  inventory: Inventory;
  digestOptions: DigestOptions;
  /** Which transcript each number stands for. A database may change between two threads' lists of its sessions. */
  keys: string[];
  queue: SharedQueue;
  prices: PriceSettings;
}

export type WorkerReport = [at: number, outcome: DigestOutcome];

export interface PoolControl {
  /** Stops the work, which then rejects. */
  signal?: AbortSignal;
  /** This thread has keys to answer, so it reads no file that a worker can. */
  inBackground?: boolean;
}

interface PoolWork extends PoolControl {
  count: number;
  bytes: number;
  /** How many this thread reads at once. */
  concurrency: number;
  digestAt: (at: number) => Promise<DigestOutcome>;
  onReport: (report: WorkerReport) => Promise<void>;
}

/** Takes files from the queue one at a time. The counter is atomic, so no two threads take the same one. */
export function* claimFiles({ count, taken }: SharedQueue): Generator<number> {
  for (let next = Atomics.add(taken, 0, 1); next < count; next = Atomics.add(taken, 0, 1)) yield next;
}

/** Shares numbered files between this thread and, where a script is given and it pays, worker threads. */
export async function runInPool(
  work: PoolWork,
  workerSetup?: Omit<WorkerInput, 'queue' | 'prices'> & { script: string },
): Promise<void> {
  const { count, signal, inBackground } = work;
  signal?.throwIfAborted();
  if (count === 0) return;
  const queue = { count, taken: new Int32Array(new SharedArrayBuffer(4)) };
  const { promise: allReported, resolve, reject } = Promise.withResolvers<void>();
  signal?.addEventListener('abort', () => reject(signal.reason));
  const undigested = new Set(Array(count).keys());
  let unreported = count;

  function receive(report: WorkerReport): Promise<void> {
    undigested.delete(report[0]);
    return work.onReport(report).then(() => (--unreported === 0 ? resolve() : undefined), reject);
  }

  const worthIt = Math.min(MAX_WORKERS, availableParallelism() - 1, Math.floor(work.bytes / BYTES_WORTH_A_WORKER));
  const length = Math.max(worthIt, inBackground ? 1 : 0);
  const workers = workerSetup
    ? Array.from(
        { length },
        () => new Worker(workerSetup.script, { workerData: { ...workerSetup, queue, prices: pricesInUse() } }),
      )
    : [];
  const exits = workers.map((worker) => {
    worker.on('message', (report: WorkerReport) => void receive(report));
    worker.on('error', (error) => logError('a worker failed', error));
    return new Promise((onExit) => worker.on('exit', onExit));
  });

  async function readFiles(files: Iterable<number>): Promise<void> {
    for (const at of files) {
      await receive([at, await work.digestAt(at)]);
      // Local reads are synchronous, so without this the workers' messages would wait until the end.
      await setImmediate();
    }
  }

  try {
    const readers = inBackground && workerSetup ? 0 : work.concurrency;
    // A worker may fail, as for lack of descriptors. This thread then reads what is left.
    Promise.all([...exits, ...Array.from({ length: readers }, () => readFiles(claimFiles(queue)))])
      .then(() => readFiles(undigested))
      .catch(reject);
    await allReported;
  } finally {
    undigested.clear();
    Atomics.store(queue.taken, 0, count);
    for (const worker of workers) void worker.terminate();
  }
}
