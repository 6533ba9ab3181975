// The files of a scan, as all its threads share them. They are numbered from 0.
import type { DigestOutcome } from './jobs.ts';

/** Passing on each file's digest by itself costs as much as making a small one. */
const BATCH_MS = 25;

export interface SharedQueue {
  /** The files' numbers, in the order in which they are to be read. */
  lanes: number[][];
  /** Shared by all threads: how many of each lane have been taken. */
  taken: Int32Array;
}

export type Report = [at: number, outcome: DigestOutcome];

/**
 * Files of one kind share a lane. Each thread starts in a lane of its own, and so has less code to optimise, which V8 does
 * for each thread anew.
 */
export function openQueue(kinds: readonly string[]): SharedQueue {
  const lanes = new Map<string, number[]>();
  for (const [at, kind] of kinds.entries()) if (!lanes.get(kind)?.push(at)) lanes.set(kind, [at]);
  return { lanes: [...lanes.values()], taken: new Int32Array(new SharedArrayBuffer(4 * lanes.size)) };
}

/** Takes files one at a time. The counters are atomic, so no two threads take the same one. */
export function* claimFiles({ lanes, taken }: SharedQueue, thread: number): Generator<number> {
  for (const step of lanes.keys()) {
    const lane = (thread + step) % lanes.length;
    for (let at; (at = lanes[lane]![Atomics.add(taken, lane, 1)]) !== undefined;) yield at;
  }
}

export function closeQueue({ lanes, taken }: SharedQueue): void {
  for (const [lane, files] of lanes.entries()) Atomics.store(taken, lane, files.length);
}

export async function digestInBatches(
  files: Iterable<number>,
  digestAt: (at: number) => Promise<DigestOutcome>,
  onBatch: (reports: Report[]) => Promise<void> | void,
): Promise<void> {
  const batch: Report[] = [];
  let dueAt = 0;
  for (const at of files) {
    batch.push([at, await digestAt(at)]);
    if (performance.now() < dueAt) continue;
    await onBatch(batch.splice(0));
    dueAt = performance.now() + BATCH_MS;
  }
  if (batch.length > 0) await onBatch(batch);
}
