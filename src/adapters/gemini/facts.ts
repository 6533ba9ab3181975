import { COPIED } from '../liveness/evidence.ts';
import type { FollowedSession, SessionObservation, SideContext } from '../observation.ts';
import type { GeminiState } from './records/state.ts';

export function sideFacts(
  { session, state }: FollowedSession<GeminiState>,
  { home }: SideContext,
): SessionObservation | undefined {
  // Each launch makes a file, and older versions do not say whose subagent a session is.
  const isEmpty = session.entryCount === 0 && session.badLines === 0 && state.opening.at !== undefined;
  if (state.parent === undefined && (isEmpty || state.isSubagent)) return { hidden: true };
  return (state.writtenIn ?? home) === home ? undefined : { presence: COPIED };
}
