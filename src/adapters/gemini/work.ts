import type { Process } from '../../machine/processes/inspector.ts';
import { currentCalls } from '../../session/request.ts';
import type { OpenCall } from '../../session/session.ts';
import type { FollowedSession } from '../observation.ts';
import type { Agent } from '../shared/agents.ts';
import type { GeminiState } from './records/state.ts';

/** What one process has in hand, by its transcripts and its children. */
export interface Work {
  agent: Agent;
  /** How far its own session has come since it opened it. */
  turn: 'none' | 'open' | 'answered' | 'stopped';
  /** Its session, and the subagents that have yet to report. */
  members: FollowedSession<GeminiState>[];
  /** The calls whose commands are in the process table. */
  running: OpenCall[];
  /** The calls that may be asking. While one call of a batch runs, none of the others asks. */
  undecided: OpenCall[];
  children: Process[];
  lastWriteAt: number;
}

/** A process's start is known only to the second on some systems. */
export const START_SLACK = 1000;

export function workOf(
  agent: Agent,
  main: FollowedSession<GeminiState> | undefined,
  heldSince: number,
  others: { sessions: readonly FollowedSession<GeminiState>[]; processes: readonly Process[] },
): Work {
  const children = others.processes.filter(({ parentPid }) => parentPid === agent.process.pid);
  const turn = main ? turnOf(main, heldSince) : 'none';
  const subagents = main && turn !== 'none' ? others.sessions.filter((other) => worksFor(other, main)) : [];
  const members = main ? [main, ...subagents] : [];
  const batches = turn === 'none' ? [] : members.map(({ session }) => currentCalls(session));
  const running = batches.flat().filter((call) => children.some((child) => runs(child, call)));
  const undecided = batches
    .filter((batch) => !batch.some((call) => running.includes(call)))
    .flat()
    .filter(({ action }) => action.type !== 'delegate' || subagents.length === 0);
  const lastWriteAt = Math.max(0, ...members.map(({ session }) => session.lastEventAt ?? 0));
  return { agent, turn: subagents.length > 0 ? 'open' : turn, members, running, undecided, children, lastWriteAt };
}

function turnOf({ session: { turn } }: FollowedSession, heldSince: number): Work['turn'] {
  if (!turn || (turn.activeAt ?? turn.at ?? 0) < heldSince) return 'none';
  if (turn.phase === 'started') return 'open';
  return turn.phase === 'completed' ? 'answered' : 'stopped';
}

/** A parent writes nothing while it waits, and a subagent that is cut short never says so. */
export function worksFor({ session, state }: FollowedSession<GeminiState>, main: FollowedSession): boolean {
  return (
    state.parent !== undefined &&
    state.parent === main.session.meta.id &&
    session.turn?.phase === 'started' &&
    (session.startedAt ?? 0) >= (main.session.lastEventAt ?? 0)
  );
}

/** A command from an earlier turn may live on in the background. */
function runs(child: Process, { action, at = 0 }: OpenCall): boolean {
  if (action.type !== 'shell' || child.startedAt < at - START_SLACK) return false;
  // Only `/proc` keeps an argument's line breaks and runs of spaces.
  const [firstLine = ''] = action.command.trim().split('\n', 1);
  return child.argv.join(' ').replace(/\s+/g, ' ').includes(firstLine.replace(/\s+/g, ' '));
}
