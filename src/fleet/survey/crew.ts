import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Digest } from './digest.ts';
import type { Inventory } from './files.ts';

const MAX_WORKERS = 5;
/** A worker takes about as long to start as this much takes to read. */
const BYTES_WORTH_A_WORKER = 16 * 2 ** 20;

export interface Orders {
  inventory: Inventory;
  cacheFolder: string | undefined;
  /** Shared by all threads: the number of files that have been taken. */
  taken: Int32Array;
}

export type Report = [at: number, digest: Digest | string];

interface Work {
  files: number;
  bytes: number;
  /** How many this thread reads at once. */
  lanes: number;
  digestAt: (at: number) => Promise<Digest | string>;
  onReport: (report: Report) => Promise<void>;
}

/** Shares numbered files between this thread and, where a script is given and it pays, worker threads. */
export async function shareOut(work: Work, help?: Omit<Orders, 'taken'> & { script: string }): Promise<void> {
  const taken = new Int32Array(new SharedArrayBuffer(4));
  const { promise: allReported, resolve, reject } = Promise.withResolvers<void>();
  let unreported = work.files;
  const receive = (report: Report): Promise<void> =>
    work.onReport(report).then(() => (--unreported === 0 ? resolve() : undefined), reject);

  const wanted = Math.min(MAX_WORKERS, availableParallelism() - 1, Math.floor(work.bytes / BYTES_WORTH_A_WORKER));
  const workers = help
    ? Array.from({ length: wanted }, () => new Worker(help.script, { workerData: { ...help, taken } }))
    : [];
  for (const worker of workers) worker.on('message', (report: Report) => void receive(report)).on('error', reject);

  async function lane(): Promise<void> {
    for (let at = Atomics.add(taken, 0, 1); at < work.files; at = Atomics.add(taken, 0, 1)) {
      await receive([at, await work.digestAt(at)]);
      // Local reads never leave the event loop a turn for the workers' reports.
      await setImmediate();
    }
  }

  try {
    if (work.files > 0) await Promise.all([allReported, ...Array.from({ length: work.lanes }, lane)]);
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}
