// Two dashboards may act on one session at the same moment. Codex would not say which of two answers won, and two
// pastes would mix in Claude Code's prompt box. So they take turns, and the second finds what the first has left.
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pollFor, Refusal } from '../../adapters/answering.ts';
import { digest } from '../../text/digest.ts';

/** Longer than any delivery takes, so a lock this old was left by a process that was killed. */
const ABANDONED_MS = 60_000;
const WAITS_MS = 15_000;

export async function withLock<Value>(stateFolder: string, name: string, work: () => Promise<Value>): Promise<Value> {
  const folder = join(stateFolder, 'locks');
  const lock = join(folder, digest(name).slice(0, 16));
  const release = (): void => rmSync(lock, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });

  function acquire(): boolean {
    const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    if (since !== undefined && Math.abs(Date.now() - since) > ABANDONED_MS) release();
    try {
      mkdirSync(lock);
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
      throw error;
    }
  }

  if (!(await pollFor(acquire, WAITS_MS))) throw new Refusal('another fleetwatch is writing to it');
  process.once('exit', release);
  try {
    return await work();
  } finally {
    process.off('exit', release);
    release();
  }
}
