// Which process has which session open.
import type { FileInfo, Machine } from '../../machine/source/source.ts';
import { asObject, asTime } from '../../store/json.ts';
import type { ObserveContext } from '../observation.ts';
import { findAgents, type Agent } from '../shared/agents.ts';
import { likelySession } from '../shared/likely-session.ts';

const PROGRAM = { command: 'copilot', npmPackage: '@github/copilot', home };
/** Run so, the command is no session. AWS has a `copilot` too, whose every use has such a first word. */
const NO_SESSION = /^([a-z]+|-h|--help|-v|--version|--stdio)$/;
const LOCK = /\/inuse\.\d+\.lock$/;
/** `ps` gives a start time to the second. */
const START_SLACK = 2000;

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return user.env.COPILOT_HOME || `${user.home}/.copilot`;
}

export interface Holder {
  agent: Agent;
  because: string;
}

/** By session id, or by pid for a process with none; `undefined` where processes cannot be seen. */
export async function findHolders(scene: ObserveContext): Promise<Map<string, Holder> | undefined> {
  const agents = (await findAgents(scene, PROGRAM))?.filter(({ args }) => !NO_SESSION.test(args[0] ?? ''));
  if (!agents?.length) return agents && new Map();

  const holders = new Map<string, Holder>();
  const opened = await openedSessions(scene);
  for (const id of new Set([...opened.keys(), ...scene.transcripts.keys()])) {
    const agent = lockHolder(scene, id, agents);
    if (agent) holders.set(id, { agent, because: 'a running process has its lock' });
  }

  // A resumed session has no lock. The newest process chooses first, since it can only have opened what is newer still.
  const locking = new Set([...holders.values()].map(({ agent }) => agent));
  for (const agent of agents.filter((each) => !locking.has(each)).reverse()) {
    const listed = [...opened].findLast(([id, at]) => !holders.has(id) && at >= agent.process.startedAt)?.[0];
    const free = scene.sessions.filter(({ id }) => !holders.has(id));
    const because = listed ? 'it was opened after a running process started' : 'a process runs in its folder';
    holders.set(listed ?? likelySession(agent, free)?.id ?? `pid-${agent.process.pid}`, { agent, because });
  }
  return holders;
}

/** `undefined` for an older version, which keeps no such list. */
export function openList({ home, files }: ObserveContext): Promise<unknown> {
  return files.json(`${home}/open-sessions-state.json`);
}

export function locksOf({ home, files }: ObserveContext, id: string): FileInfo[] {
  return files.inside(`${home}/session-state/${id}`)?.filter(({ path }) => LOCK.test(path)) ?? [];
}

/** When each session that is listed as open was opened, the latest last. A kill leaves its entry behind. */
async function openedSessions(scene: ObserveContext): Promise<Map<string, number>> {
  const entries = Object.entries(asObject(await openList(scene)));
  const times = entries.map(([id, entry]) => [id, asTime(asObject(entry).openedAt) ?? 0] as const);
  return new Map(times.sort((a, b) => a[1] - b[1]));
}

/** A lock is a plain file, which a kill leaves behind: one older than its pid's process is another's. */
function lockHolder(scene: ObserveContext, id: string, agents: readonly Agent[]): Agent | undefined {
  const locks = locksOf(scene, id);
  return agents.findLast(({ chain }) =>
    chain.some(({ pid, startedAt }) =>
      locks.some(({ path, modifiedAt }) => path.endsWith(`.${pid}.lock`) && startedAt <= modifiedAt + START_SLACK),
    ),
  );
}
