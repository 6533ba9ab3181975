// Ties agents to sessions for the vendors that leave no lock or pid file. Only the folder, the times and the pane can tell.
import type { Agent } from './agents.ts';
import { isInTurn, nobody, resting, START_SLACK_MS } from './evidence.ts';
import type { FollowedSession, SessionObservation } from '../observation.ts';
import type { Claim } from './liveness.ts';

interface Recognition<State> {
  /** `undefined` where the agent provably shows none of the sessions. */
  session: FollowedSession<State> | undefined;
  because: string;
}

/** The vendor's own way to tell which of its folder's sessions, newest first, an agent has open. `undefined` for no proof. */
export type Recognise<State> = (
  agent: Agent,
  inFolder: readonly FollowedSession<State>[],
) => Promise<Recognition<State> | undefined>;

export interface Match<State> extends Pick<Claim, 'id' | 'agent' | 'because'> {
  session: FollowedSession<State>;
  /** The agent may have moved on to this session, or another one may have opened it and exited. */
  isGuess?: boolean;
}

const BY_FOLDER = 'a process runs in its folder';

const writtenAt = ({ session, file }: FollowedSession): number => session.lastEventAt ?? file.modifiedAt;
const openedAt = ({ session }: FollowedSession): number => session.startedAt ?? 0;

export function isWrittenSince(followed: FollowedSession, { process }: Agent): boolean {
  return writtenAt(followed) >= process.startedAt;
}

/** `agents` are oldest first. Each gets one session at most, and each session one agent. */
export async function matchByFolder<State>(
  agents: readonly Agent[],
  sessions: Iterable<FollowedSession<State>>,
  recognise: Recognise<State>,
): Promise<Match<State>[]> {
  if (agents.length === 0) return [];
  const free = new Set([...sessions].sort((a, b) => writtenAt(b) - writtenAt(a)));
  const freeFor = ({ cwd }: Agent): FollowedSession<State>[] =>
    [...free].filter(({ session }) => session.meta.cwd === cwd);
  const take = (agent: Agent, session: FollowedSession<State> | undefined, because: string): Match<State>[] =>
    session && free.delete(session) ? [{ id: session.id, agent, session, because }] : [];

  const recognitions = await Promise.all(agents.map((agent) => recognise(agent, freeFor(agent))));
  const proven: Match<State>[] = [];
  const unproven: Agent[] = [];
  for (const [index, agent] of agents.entries()) {
    const recognition = recognitions[index];
    const taken = recognition ? take(agent, recognition.session, recognition.because) : [];
    proven.push(...taken);
    // The newest chooses first, since it can only have opened what is newer still.
    if (!recognition || (recognition.session && taken.length === 0)) unproven.unshift(agent);
  }

  const opened = unproven.flatMap((agent) => {
    const since = agent.process.startedAt - (agent.process.startTicks === undefined ? START_SLACK_MS : 0);
    const own = freeFor(agent).filter((session) => openedAt(session) >= since);
    return take(agent, own.sort((a, b) => openedAt(a) - openedAt(b))[0], BY_FOLDER);
  });
  const resumed = unproven
    .filter((agent) => !opened.some((match) => match.agent === agent))
    .flatMap((agent) => {
      const written = freeFor(agent).find((session) => isWrittenSince(session, agent));
      return take(agent, written, BY_FOLDER);
    });

  // What is still free was opened by `/new` or `/resume`, or by an agent that has gone. Nobody switches in mid-turn.
  const moved = [...opened, ...resumed]
    .sort((a, b) => writtenAt(b.session) - writtenAt(a.session))
    .map((match) => {
      const isBusy = match.agent.headless || isInTurn(match.session);
      const later = isBusy
        ? undefined
        : freeFor(match.agent).find((next) => writtenAt(next) > writtenAt(match.session));
      return take(match.agent, later, BY_FOLDER).map((next) => ({ ...next, isGuess: true }))[0] ?? match;
    });
  return [...proven, ...moved];
}

/** For a closed session whose last turn the user ended, though its transcript does not say so. It has not crashed. */
export function leftAtRest({ id }: FollowedSession, because: string): [string, SessionObservation] {
  return [id, { presence: { ...nobody(because), signal: resting(because) } }];
}

const MIN_QUOTED_CHARS = 8;
const MAX_QUOTED_CHARS = 40;

/** The session whose latest words a screen shows. Only letters and digits are compared, since it wraps and renders them. */
export function sessionShownIn<State>(
  screen: string,
  sessions: readonly FollowedSession<State>[],
): FollowedSession<State> | undefined {
  const letters = (text = ''): string => text.replace(/[^\p{L}\p{N}]/gu, '');
  const shown = letters(screen);
  const isShown = (text: string | undefined): boolean => {
    const ending = letters(text?.slice(-5 * MAX_QUOTED_CHARS)).slice(-MAX_QUOTED_CHARS);
    return ending.length >= MIN_QUOTED_CHARS && shown.includes(ending);
  };
  const score = ({ session }: FollowedSession): number =>
    [session.lastPrompt, session.lastReply].filter(isShown).length;
  // A fork shows its parent's words too, and is the newer.
  return sessions.find((each) => score(each) === 2) ?? sessions.find((each) => score(each) === 1);
}
