import { currentCalls } from '../../session/request.ts';
import type { OpenCall } from '../../session/session.ts';
import type { Followed } from '../adapter.ts';

export interface Asker {
  sessionId: string;
  call: OpenCall;
}

/** The calls of a session and its subagents that may be what a dialog asks about, the likeliest first. */
export function possibleAskers(family: readonly Followed[], isRunning: (call: OpenCall) => boolean): Asker[] {
  return (
    family
      .flatMap(({ id, session }) => currentCalls(session).map((call) => ({ sessionId: id, call })))
      .filter(({ call }) => !isRunning(call))
      // Dialogs queue in the order of their calls.
      .sort((a, b) => unlikeliness(a.call) - unlikeliness(b.call) || (a.call.at ?? 0) - (b.call.at ?? 0))
  );
}

/** A call to a subagent stays open while the subagent works or asks. */
function unlikeliness({ action }: OpenCall): number {
  if (action.type === 'delegate') return 2;
  return action.type === 'other' ? 1 : 0;
}
