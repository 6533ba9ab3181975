// No row names a process. Goose makes a session's row as it starts, so a process has the first one made after that.
import {
  type Agent,
  type Claim,
  type Claims,
  type FollowedSession,
  hasFlag,
  isInTurn,
  type LivenessContext,
  type ProgramRule,
  resting,
} from '../liveness/index.ts';
import type { GooseState } from './records/index.ts';
import { home } from './store.ts';

/** A row's time is cut to a whole second. */
const TIME_ERROR_MS = 1200;
const CREATED_WITHIN_MS = 60_000;

export const program: ProgramRule = {
  command: 'goose',
  home,
  // A database migration tool has the same name, and none of these words.
  isTool: ([first = 'session', second = '']) =>
    !/^(session|s|run|acp|serve|web)$/.test(first) ||
    /^(list|remove|export|import|diagnostics|-h|--help)$/.test(second),
  isHeadless: (args) => (args[0] === 'run' ? !hasFlag(args, /^(-s|--interactive)$/) : isServer(args)),
};

export function claims({ agents, sessions, processes }: LivenessContext<GooseState>): Claims {
  const free = [...sessions.values()].filter(
    ({ session, state }) => !session.meta.parent && state.type !== 'sub_agent',
  );
  const held: Claim[] = [];
  const claim = (agent: Agent, followed: FollowedSession<GooseState> | undefined, because: string): void => {
    if (!followed) return;
    free.splice(free.indexOf(followed), 1);
    // Its records' times are cut to whole seconds too.
    held.push({ id: followed.id, agent, because, since: Math.floor(agent.process.startedAt / 1000) * 1000 });
  };
  const isResumed = ({ args }: Agent): boolean => hasFlag(args, /^(-r|--resume)$/) && !hasFlag(args, /^--fork$/);

  free.sort(
    (a, b) => (a.state.createdAt ?? 0) - (b.state.createdAt ?? 0) || a.id.localeCompare(b.id, 'en', { numeric: true }),
  );
  for (const agent of agents.filter((each) => !isResumed(each) && !isServer(each.args))) {
    const isOwn = ({ session, state: { createdAt = 0 } }: FollowedSession<GooseState>): boolean => {
      const delay = createdAt - agent.process.startedAt;
      return session.meta.cwd === agent.cwd && delay > -TIME_ERROR_MS && delay < CREATED_WITHIN_MS;
    };
    claim(agent, free.find(isOwn), 'it was made as a running process started');
  }
  free.sort((a, b) => b.file.modifiedAt - a.file.modifiedAt);
  for (const agent of agents.filter(isResumed).reverse()) {
    const names = agent.args.map((word) => word.replace(/^--[\w-]+=/, ''));
    const named = free.find(({ id, session }) => names.includes(id) || names.includes(session.meta.title ?? id));
    const isByName = hasFlag(agent.args, /^(-n|--name|--(session-)?id)(=.*)?$/);
    claim(
      agent,
      isByName ? named : free.find(({ session }) => session.meta.cwd === agent.cwd),
      'a running process resumed it',
    );
  }
  // An editor's server, or the desktop app's, may have any number of sessions open.
  const hasServer =
    agents.some(({ args }) => isServer(args)) || processes?.some(({ argv }) => argv[0]?.endsWith('goosed'));
  const unsure = hasServer ? free.filter((followed) => followed.state.type !== 'user' || isInTurn(followed)) : [];
  return {
    claims: held,
    known: [
      // Goose makes a row at every start, prompted or not.
      ...free.filter(({ session }) => session.entryCount === 0).map(({ id }) => [id, { hidden: true }] as const),
      ...unsure.filter(({ session }) => session.entryCount > 0).map(({ id }) => [id, { presence: SERVED }] as const),
    ],
    // A turn that was interrupted before quitting is stored just as one that a crash cut off, and is far commoner.
    others: { holder: 'nobody', because: 'no running process has it open', signal: resting('its process has gone') },
  };
}

const SERVED = {
  holder: 'unknown',
  because: 'a Goose server is running, which leaves no mark on its sessions',
} as const;

function isServer([first = '']: readonly string[]): boolean {
  return /^(acp|serve|web)$/.test(first);
}
