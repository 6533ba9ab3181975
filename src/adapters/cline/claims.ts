// A session's manifest names the process that runs it. That is its terminal, or else a daemon that outlives every terminal
// and never records that one has left. Then only a terminal in the session's folder proves that it is open.
import { asNumber, asText, asTime } from '../../store/json.ts';
import {
  type Agent,
  agentThatWrote,
  type Claim,
  type Claims,
  type SessionObservation,
  isInTurn,
  hasFlag,
  type LivenessContext,
  nobody,
  type ProgramRule,
  putsQuestion,
  unclaimed,
} from '../liveness/index.ts';
import { leftAtRest, matchByFolder, type Recognise } from '../liveness/matching.ts';
import { readManifest } from './facts.ts';
import type { ClineState } from './records.ts';
import { home, isSubagent } from './store.ts';

const TOOLS = /^(auth|config|plugin|skill|connect|mcp|doctor|history|h|hook|schedule|hub|update|version|kanban)$/;
/** A pane's title is `> ` and the start of the last prompt. */
const TITLE = /^> (.+?)(…|\.\.\.)?$/;
/** The manifest's status is the only record of an interrupt. */
const AT_REST = /^(idle|completed|cancelled)$/;
const CLOSED = 'no cline terminal has it open';

export const program: ProgramRule = {
  command: 'cline',
  home,
  isTool: (args) => TOOLS.test(args[0] ?? '') || hasFlag(args, /^(-[Vh]|--version|--help|--update|--kanban)$/),
  isHeadless: (args) => hasFlag(args, /^(--json|--acp)$/),
};

const isDaemon = ({ args }: Agent): boolean => args.includes('--cline-hub-daemon');

/** A claim's mark says whether it is only a guess. */
export async function claims({
  agents,
  processes,
  sessions,
  files,
}: LivenessContext<ClineState>): Promise<Claims<boolean>> {
  const mains = [...sessions.values()].filter(({ file }) => processes && !isSubagent(file.path));
  const held = new Map<string, Claim<boolean>>();
  const inDaemon = new Map<string, Claim<boolean> | undefined>();
  const known: [string, SessionObservation][] = [];
  for (const followed of agents.length > 0 ? mains : mains.filter(isInTurn)) {
    const { id } = followed;
    const { pid, ended_at, started_at, status, interactive } = await readManifest(followed, files);
    if (AT_REST.test(asText(status) ?? '')) known.push(leftAtRest(followed, CLOSED));
    const writtenAt = Math.max(asTime(started_at) ?? 0, followed.file.modifiedAt);
    const agent = ended_at ? undefined : agentThatWrote(agents, asNumber(pid), writtenAt);
    if (!agent) continue;
    const claim = { id, agent, because: 'its manifest names a running process' };
    const goesOnAlone = status === 'running' && !followed.session.openCalls.some(putsQuestion);
    if (isDaemon(agent)) inDaemon.set(id, goesOnAlone ? claim : undefined);
    else held.set(id, { ...claim, holder: interactive === false ? 'background' : undefined });
  }

  const terminals = unclaimed(agents, held.values()).filter((agent) => !agent.headless);
  const free = mains.filter(({ id }) => !held.has(id));
  for (const match of await matchByFolder(terminals.reverse(), free, recognise))
    held.set(match.id, { ...match, mark: match.isGuess, since: inDaemon.has(match.id) ? 0 : undefined });
  for (const [id, claim] of inDaemon) if (claim && !held.has(id)) held.set(id, claim);
  return { claims: [...held.values()], known, others: nobody(CLOSED) };
}

/** A resumed session stays as it was left until the next prompt. Its terminal's title has the last one all the same. */
const recognise: Recognise<ClineState> = async ({ pane, args }, inFolder) => {
  const title = pane?.title.trim();
  if (title === 'Cline') return { session: undefined, because: 'its pane shows no session' };
  const opening = TITLE.exec(title ?? '')?.[1];
  const titled = inFolder.find(
    ({ session }) => opening && session.lastPrompt?.replace(/\s+/g, ' ').startsWith(opening),
  );
  const session = titled ?? inFolder.find(({ id }) => args.some((word) => word.endsWith(id)));
  return session && { session, because: 'a process in its folder names it' };
};
