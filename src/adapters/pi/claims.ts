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
import { isWrittenSince, type Match, matchByFolder, type Recognise, sessionShownIn } from '../liveness/matching.ts';
import type { PiState } from './records.ts';
import { home } from './store.ts';

export const program: ProgramRule = {
  command: 'pi',
  npmPackage: 'pi-coding-agent',
  hidesArguments: true,
  home,
};

export async function claims(context: LivenessContext<PiState>): Promise<Claims<'subagent'>> {
  const { agents, sessions, processes = [], inspector } = context;
  const recognise: Recognise<PiState> = async (agent, inFolder) => {
    const isPlain = inFolder.length === 0 || inFolder.filter((each) => isWrittenSince(each, agent)).length === 1;
    if (isPlain && agents.filter(({ cwd }) => cwd === agent.cwd).length === 1) return undefined;

    const newestChild = processes.findLast(({ parentPid }) => parentPid === agent.process.pid);
    const details = newestChild && (await inspector.details([newestChild])).get(newestChild.pid);
    const named = sessions.get(details?.env.PI_SESSION_ID ?? '');
    // A server that an earlier session started may still be running.
    if (named && currentCalls(named.session).length > 0)
      return { session: named, because: 'a command that its process runs names it' };
    const shown = sessionShownIn((await agent.pane?.text()) ?? '', inFolder);
    return shown && { session: shown, because: "a process's pane shows it" };
  };
  const matches = await matchByFolder(agents, sessions.values(), recognise);
  return {
    claims: matches.flatMap((match) => [match, ...subagentsOf(match)]),
    others: nobody('no pi process in its folder has it open'),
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
