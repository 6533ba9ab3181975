// Pi holds no file open, leaves no pid behind, and overwrites its own arguments. Only its commands and its pane name a session.
import { currentCalls } from '../../session/request.ts';
import {
  type Claim,
  type Claims,
  hasTurnSince,
  type LivenessContext,
  nobody,
  type ProgramRule,
} from '../liveness/index.ts';
import {
  isWrittenSince,
  leftAtRest,
  type Match,
  matchByFolder,
  type Recognise,
  sessionShownIn,
} from '../liveness/matching.ts';
import { EMPTY_CONTEXT } from './dialogs.ts';
import type { PiState } from './records.ts';
import { home } from './store.ts';

/** Pi dates its first session as it starts. */
const MAX_STARTUP_MS = 20_000;
const CLOSED = 'no pi process in its folder has it open';

export const program: ProgramRule = {
  command: 'pi',
  npmPackage: 'pi-coding-agent',
  hidesArguments: true,
  home,
};

export async function claims(context: LivenessContext<PiState>): Promise<Claims<'subagent'>> {
  const { agents, sessions, processes = [], inspector } = context;
  const recognise: Recognise<PiState> = async (agent, inFolder) => {
    const [only, another] = inFolder.filter((each) => isWrittenSince(each, agent));
    const isOwn = Math.abs((only?.session.startedAt ?? 0) - agent.process.startedAt) < MAX_STARTUP_MS;
    const isAlone = agents.filter(({ cwd }) => cwd === agent.cwd).length === 1;
    if (inFolder.length === 0 || (isOwn && isAlone && !another)) return undefined;

    const newestChild = processes.findLast(({ parentPid }) => parentPid === agent.process.pid);
    const details = newestChild && (await inspector.details([newestChild])).get(newestChild.pid);
    const named = sessions.get(details?.env.PI_SESSION_ID ?? '');
    // A server that an earlier session started may still be running.
    if (named && currentCalls(named.session).length > 0)
      return { session: named, because: 'a command that its process runs names it' };
    const screen = (await agent.pane?.text()) ?? '';
    const shown = sessionShownIn(screen, inFolder);
    return shown || EMPTY_CONTEXT.test(screen) ? { session: shown, because: "a process's pane shows it" } : undefined;
  };
  const matches = await matchByFolder(agents, sessions.values(), recognise);
  return {
    claims: matches.flatMap((match) => [match, ...subagentsOf(match)]),
    known: [...sessions.values()].flatMap((each) =>
      context.processes && each.state.isRetrying ? [leftAtRest(each, CLOSED)] : [],
    ),
    others: nobody(CLOSED),
  };
}

/** A subagent is a second Pi that writes no transcript, so its row is made from its parent's open call. */
function subagentsOf({ id, agent, session: parent, because }: Match<PiState>): Claim<'subagent'>[] {
  if (!hasTurnSince(parent, agent.process.startedAt)) return [];
  return currentCalls(parent.session).flatMap((call): Claim<'subagent'>[] => {
    if (call.action.type !== 'delegate') return [];
    const facts = { parent: id, title: call.action.task };
    return [{ id: `${call.id}-${id}`, agent, because, holder: 'background', facts, mark: 'subagent' }];
  });
}
