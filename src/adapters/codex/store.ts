import type { Machine } from '../../machine/source/source.ts';
import type { TranscriptName } from '../../store/files.ts';

export const LOCKS = 'thread-writer-locks';
export const RULES = 'rules';

const ROLLOUT =
  /^(?<archived>archived_)?sessions\/(?:.*\/)?rollout-(?:(?<time>\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?)-)?(?<thread>[^/_]+)(?:_(?<rollout>[^/]+))?\.jsonl(?<packed>\.zst)?$/;
const TIMED_UUID = /^([\da-f]{8})-([\da-f]{4})-7[\da-f]{3}-/;

export function homeOf({ home, env }: Pick<Machine, 'home' | 'env'>): string {
  return env.CODEX_HOME || `${home}/.codex`;
}

/** A revert starts a new file for the same thread, with an id of its own after the thread's. */
export function identify(path: string): TranscriptName | undefined {
  const { archived, time, thread, rollout, packed } = ROLLOUT.exec(path)?.groups ?? {};
  if (thread === undefined) return undefined;
  const rank = `${archived ? 0 : 1} ${rollout ? `1${time}${rollout}` : 0} ${packed ? 0 : 1}`;
  return { id: thread, name: rollout, rank };
}

export function isReverted(path: string): boolean {
  return /(?:^|\/)rollout-[^/_]+_[^/]+$/.test(path);
}

/** When a thread or a turn began: their ids are version 7 UUIDs, which open with the time. */
export function birthOf(id: string | undefined): number | undefined {
  const [, high, low] = TIMED_UUID.exec(id ?? '') ?? [];
  return high && low ? Number.parseInt(high + low, 16) : undefined;
}
