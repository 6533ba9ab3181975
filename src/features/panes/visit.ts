// A visit goes to an agent's pane, and brings the user back once that agent is working again.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fleet } from '../../fleet/fleet.ts';
import { nextChange } from '../../fleet/next-change.ts';
import type { TmuxClient, TmuxServer } from '../../machine/terminals/tmux/server.ts';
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

/** Brings the user back if they are still at the visited pane, and calls `onBack` just before. */
type WayBack = (onBack: () => void) => Promise<void>;

export function wayBackInTmux(own: TmuxServer, ownPane: string, isAtVisited: (client: TmuxClient) => boolean): WayBack {
  return async (onBack) => {
    const user = (await own.clients()).find(isAtVisited);
    if (!user) return;
    onBack();
    const target = ['-t', ownPane];
    await own.run(
      ['select-window', ...target],
      ['select-pane', ...target],
      ['switch-client', '-c', user.tty, ...target],
    );
  };
}

/** Outside tmux, the user's terminal becomes a new client of the pane's server. So this is called before attaching. */
export async function wayBackFromAttaching(server: TmuxServer, visitedPane: string): Promise<WayBack> {
  const others = (await server.clients()).map(({ tty }) => tty);
  return async (onBack) => {
    const user = (await server.clients()).find(({ pane, tty }) => pane === visitedPane && !others.includes(tty));
    if (!user) return;
    onBack();
    await server.run(['detach-client', '-t', user.tty]);
  };
}
