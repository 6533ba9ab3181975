// A visit goes to an agent's pane, and brings the user back once that agent is working again.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fleet } from '../../fleet/fleet.ts';
import { nextChange } from '../../fleet/next-change.ts';
import type { SessionState } from '../../session/state.ts';

/** An agent is often active for a moment between two dialogs, and the user should not be taken away from the second. */
const STAYS_ACTIVE_MS = 500;

/**
 * Resolves once the agent in this session's pane has gone from not working to working, or at the first change after
 * `signal` aborts. It goes by the pane, since a session's id changes when a start-up dialog has been answered.
 */
export async function untilBackAtWork(
  fleet: Pick<Fleet, 'state' | 'subscribe'>,
  visited: SessionState,
  signal: AbortSignal,
): Promise<void> {
  const { socket, id } = visited.presence.pane ?? {};
  const inPane = (): SessionState | undefined =>
    fleet
      .state()
      .sessions.find(
        ({ host, presence: { pane } }) => host === visited.host && pane?.socket === socket && pane?.id === id,
      );
  const until = async (isMet: () => boolean): Promise<void> => {
    while (!isMet() && !signal.aborted) await nextChange(fleet);
  };

  await until(() => inPane()?.verdict.state !== 'active');
  const before = inPane()?.session.turn;
  // A short turn can begin and end between two looks.
  const hasWorked = (): boolean => {
    const { verdict, session } = inPane() ?? {};
    const isNewFinish = session?.turn?.phase === 'completed' && session.turn.at !== before?.at;
    return verdict?.state === 'active' || (verdict?.state === 'idle' && isNewFinish);
  };
  do {
    await until(hasWorked);
    await sleep(STAYS_ACTIVE_MS);
  } while (!hasWorked() && !signal.aborted);
}
