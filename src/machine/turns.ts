import { setImmediate } from 'node:timers/promises';

/** Taking in this many files takes about as long as drawing a frame. */
export const FILES_PER_TURN = 2500;

/** Lets key presses through after work on so many files, if that took long. */
export async function pauseAfter(fileCount: number): Promise<void> {
  if (fileCount >= FILES_PER_TURN) await setImmediate();
}
