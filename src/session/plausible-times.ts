// A clock that ran fast leaves records dated in the future. Believed, they would keep a silent session active, hold it at
// the top of the list, and overrule every signal until that time came.
import type { FileInfo } from '../machine/source/source.ts';
import type { Presence } from './presence.ts';
import type { Session } from './session.ts';

/** Clocks that are kept in step still differ by a little, as a container's or a file server's does. */
export const CLOCK_TOLERANCE_MS = 60_000;

/** Maps a time to itself, or if it cannot be true yet, to the best bound that there is on the true one. */
export type TimeCorrection = <Time extends number | undefined>(time: Time) => Time | number;

/** A record is no later than its file's last write, nor than when we first saw that write. All on the host's clock. */
export function timeCorrection(now: number, file: FileInfo | undefined, seenAt: number): TimeCorrection {
  const isFuture = (time: number): boolean => time > now + CLOCK_TOLERANCE_MS;
  const bound = [file?.modifiedAt, file?.changedAt].find((time) => time !== undefined && !isFuture(time)) ?? seenAt;
  return (time) => (time !== undefined && isFuture(time) ? Math.min(bound, now) : time);
}

/** Corrects the times that states are decided by. The timeline keeps what was recorded. */
export function withPlausibleTimes(session: Session, correct: TimeCorrection): Session {
  const { startedAt, lastEventAt, turn, openCalls } = session;
  if (correct(lastEventAt) === lastEventAt) return session;
  return {
    ...session,
    startedAt: correct(startedAt),
    lastEventAt: correct(lastEventAt),
    turn: turn && { ...turn, at: correct(turn.at), activeAt: correct(turn.activeAt) },
    openCalls: openCalls.map((call) => ({ ...call, at: correct(call.at) })),
  };
}

export function withPlausibleSignal(presence: Presence, correct: TimeCorrection): Presence {
  const { signal } = presence;
  if (!signal || correct(signal.at) === signal.at) return presence;
  return { ...presence, signal: { ...signal, at: correct(signal.at) } };
}
