// The reasoning that several vendors' `claims` and `activity` share.
import type { Process } from '../../machine/processes/inspector.ts';
import type { Presence, Signal } from '../../session/presence.ts';
import type { OpenCall } from '../../session/session.ts';
import { chunkedFilter } from '../../text/chunks.ts';
import { memoised } from '../../text/memo.ts';
import type { FollowedSession, ObserveContext } from '../observation.ts';
import type { Agent } from './agents.ts';

type Relatives<State> = Pick<ObserveContext<State>, 'sessions' | 'childrenOf'>;
export type Signals = Map<string, Signal | undefined>;

export const UNSEEN: Presence = { holder: 'unknown', because: 'its process cannot be seen' };
export const PENDING: Presence = { holder: 'unknown', because: 'lsof has not answered yet', isPending: true };
export const COPIED: Presence = { holder: 'unknown', because: 'it was written in another home' };
/** `ps` gives a start time in whole seconds, and a file's time can lag the clock. */
export const START_SLACK_MS = 2000;

export const nobody = (because: string): Presence => ({ holder: 'nobody', because });
export const unknown = (because: string): Presence => ({ holder: 'unknown', because });
export const isInTurn = ({ session }: FollowedSession): boolean => session.turn?.phase === 'started';
export const putsQuestion = ({ action }: OpenCall): boolean => action.type === 'question' || action.type === 'proposal';
export const working = (because: string, more?: Partial<Signal>): Signal => ({ activity: 'working', because, ...more });
export const blocked = (because: string, more?: Partial<Signal>): Signal => ({ activity: 'blocked', because, ...more });
export const resting = (because: string, more?: Partial<Signal>): Signal => ({ activity: 'resting', because, ...more });

/** The agent that left a mark with this pid at this time. A kill leaves marks behind, and a younger process can reuse the pid. */
export function agentThatWrote(agents: readonly Agent[], pid: number | undefined, at: number): Agent | undefined {
  const wrote = (process: Process): boolean => process.pid === pid && process.startedAt <= at + START_SLACK_MS;
  return agents.findLast(({ chain }) => chain.some(wrote));
}

/** The agents that no claim names, newest first: the newest must choose first, as it can only have written what is newer still. */
export function unclaimed(agents: readonly Agent[], claims: Iterable<{ agent: Agent; runner?: Agent }>): Agent[] {
  // By process, since a claim may hold a copy of its agent with another pane.
  const named = new Set([...claims].flatMap(({ agent, runner }) => [agent.process, runner?.process]));
  return agents.filter(({ process }) => !named.has(process)).reverse();
}

/** For an agent that leaves no mark: the latest session written in its folder since it started, else one that it names. */
export function likelySession({ process, cwd, args }: Agent, free: readonly FollowedSession[]): string | undefined {
  const [latest] = free
    .filter(({ session }) => session.meta.parent === undefined)
    .filter(({ session }) => session.meta.cwd === cwd && (session.lastEventAt ?? 0) >= process.startedAt)
    .sort((a, b) => b.file.modifiedAt - a.file.modifiedAt);
  return (latest ?? free.find(({ id }) => args.some((word) => word.endsWith(id))))?.id;
}

/** A session, then its subagents at any depth. */
export function familyOf<State>(id: string, context: Relatives<State>): FollowedSession<State>[] {
  const ids = new Set([id]);
  for (const parent of ids) for (const child of context.childrenOf(parent)) ids.add(child);
  return [...ids].flatMap((member) => context.sessions.get(member) ?? []);
}

/** Whether anything was said in the session since `at`. An older turn belongs to an earlier process. */
export function hasTurnSince(followed: FollowedSession | undefined, at: number): boolean {
  const turn = followed?.session.turn;
  return turn !== undefined && (turn.activeAt ?? turn.at ?? 0) >= at;
}

/** What a signal about a whole process says of each of its sessions: that a subagent asks, or that its open turn is over. */
export function spread(id: string, family: readonly FollowedSession[], signal?: Signal): Signals {
  const signals = new Map([[id, signal]]);
  for (const subagent of family.filter((member) => member.id !== id)) {
    const asks = signal?.activity === 'blocked' && subagent.session.openCalls.some((call) => call.id === signal.callId);
    if (asks) signals.set(id, { ...signal, callId: undefined });
    if (asks || (signal?.activity === 'resting' && isInTurn(subagent))) signals.set(subagent.id, signal);
  }
  return signals;
}

/** Whether this process runs the call's command. One from an earlier turn may live on, so it must be younger than the call. */
export function runsCall({ argv, startedAt }: Process, { action, at = 0 }: OpenCall): boolean {
  if (action.type !== 'shell' || startedAt < at - START_SLACK_MS / 2) return false;
  // `ps` keeps neither line breaks nor runs of spaces.
  const [firstLine = ''] = action.command.trim().split('\n', 1);
  return argv.join(' ').replace(/\s+/g, ' ').includes(firstLine.replace(/\s+/g, ' '));
}

/** A filter for a home's sessions that is asked at every look, and goes only over those that have changed since the last. */
export function sessionsWhere<Rest extends unknown[]>(
  passes: (followed: FollowedSession, ...rest: Rest) => boolean,
): <Followed extends FollowedSession>(sessions: ReadonlyMap<string, Followed>, ...rest: Rest) => readonly Followed[] {
  const filterOf = memoised((_sessions: object) => chunkedFilter(passes));
  return <Followed extends FollowedSession>(sessions: ReadonlyMap<string, Followed>, ...rest: Rest) =>
    filterOf(sessions)([...sessions.values()], ...rest) as readonly Followed[];
}

export const sessionsInTurn = sessionsWhere(isInTurn);
