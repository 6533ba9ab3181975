import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Digest } from './digest.ts';
import type { DigestOptions } from './digester.ts';
import type { Inventory } from './files.ts';

const MAX_WORKERS = 5;
/** A worker takes about as long to start as this much takes to read. */
const BYTES_WORTH_A_WORKER = 16 * 2 ** 20;

interface SharedQueue {
  /** The numbers of the files to read. */
  files: number[];
  /** Shared by all threads: how many of them have been taken. */
  taken: Int32Array;
}

export interface WorkerInput {
  inventory: Inventory;
  digestOptions: DigestOptions;
  /** Which transcript each number stands for. A database may change between two threads' lists of its sessions. */
  keys: string[];
  queue: SharedQueue;
}

export type WorkerReport = [at: number, digest: Digest | string];

interface PoolWork {
  files: number[];
  bytes: number;
  /** How many this thread reads at once. */
  concurrency: number;
  digestAt: (at: number) => Promise<Digest | string>;
  onReport: (report: WorkerReport) => Promise<void>;
}

/** Takes files from the queue one at a time. The counter is atomic, so no two threads take the same one. */
export function* claimFiles({ files, taken }: SharedQueue): Generator<number> {
  for (let next = Atomics.add(taken, 0, 1); next < files.length; next = Atomics.add(taken, 0, 1)) yield files[next]!;
}

/** Shares numbered files between this thread and, where a script is given and it pays, worker threads. */
export async function runInPool(
  work: PoolWork,
  workerSetup?: Omit<WorkerInput, 'queue'> & { script: string },
): Promise<void> {
  const queue = { files: work.files, taken: new Int32Array(new SharedArrayBuffer(4)) };
  const { promise: allReported, resolve, reject } = Promise.withResolvers<void>();
  let unreported = work.files.length;
  const receive = (report: WorkerReport): Promise<void> =>
    work.onReport(report).then(() => (--unreported === 0 ? resolve() : undefined), reject);

  const wanted = Math.min(MAX_WORKERS, availableParallelism() - 1, Math.floor(work.bytes / BYTES_WORTH_A_WORKER));
  const workers = workerSetup
    ? Array.from({ length: wanted }, () => new Worker(workerSetup.script, { workerData: { ...workerSetup, queue } }))
    : [];
  for (const worker of workers)
    worker.on('message', (report: WorkerReport) => void receive(report)).on('error', reject);

  async function readFiles(): Promise<void> {
    for (const at of claimFiles(queue)) {
      await receive([at, await work.digestAt(at)]);
      // Local reads are synchronous, so without this the workers' messages would wait until the end.
      await setImmediate();
    }
  }

  try {
    if (unreported > 0) await Promise.all([allReported, ...Array.from({ length: work.concurrency }, readFiles)]);
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}
