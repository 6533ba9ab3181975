import type { FollowedSession } from '../observation.ts';
import type { Agent } from './agents.ts';

/** For an agent that leaves no mark: the latest session written in its folder since it started, else one that it names. */
export function likelySession(
  { process, cwd, args }: Agent,
  sessions: readonly FollowedSession[],
): FollowedSession | undefined {
  const written = sessions
    .filter(({ session }) => session.meta.cwd === cwd && (session.lastEventAt ?? 0) >= process.startedAt)
    .sort((a, b) => b.file.modifiedAt - a.file.modifiedAt);
  return written[0] ?? sessions.find(({ id }) => args.some((word) => word.endsWith(id)));
}
