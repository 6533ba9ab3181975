import type { Process } from '../../machine/processes/inspector.ts';
import { asNumber, asObjects, asText, asTime } from '../../store/json.ts';
import type { Adapter } from '../adapter.ts';
import type { FollowedSession, ObserveContext } from '../observation.ts';
import { type Agent, findAgents } from '../shared/agents.ts';

export interface Holder {
  agent: Agent;
  /**
   * `listed`: a terminal shows the session. `left`: that terminal has moved on, and keeps the session's log open.
   * `unlisted`: a script, an editor or the shared leader runs it.
   */
  tie: 'listed' | 'left' | 'unlisted';
  since: number;
  cwd?: string;
}

export interface Holders {
  bySession: Map<string, Holder>;
  /** The agents that have no session yet. */
  unattached: Agent[];
}

const NO_SESSION =
  /^(clone|completions|cursor-worker|doctor|du|export|help|inspect|leader|login|logout|mcp|memory|models|plugin|sessions|setup|share|trace|update|usage|v|version|worktree|wrap|-[hv]|--help|--version)$/;
const EVENT_LOG = /\/sessions\/[^/]+\/([^/]+)\/events\.jsonl$/;
/** A process's start is known only to the second on some systems. */
const START_SLACK = 1000;
const TIME_TO_BE_SEEN = 2000;

export const homeOf: Adapter['home'] = ({ home, env }) => env.GROK_HOME || `${home}/.grok`;

/** `undefined` where processes cannot be seen. */
export async function findHolders(scene: ObserveContext): Promise<Holders | undefined> {
  const found = await findAgents(scene, { command: 'grok', npmPackage: '@xai-official/grok', home: homeOf });
  if (!found) return undefined;
  const agents = found.filter(({ args }) => !NO_SESSION.test(args[0] ?? ''));
  const bySession = new Map<string, Holder>();
  if (agents.length === 0) return { bySession, unattached: [] };

  const [listed, openFiles] = await Promise.all([
    listedSessions(scene, agents),
    scene.inspector.openFiles(agents.map(({ process }) => process)),
  ]);
  for (const agent of agents) {
    const tie = [...listed.values()].some((holder) => holder.agent === agent) ? 'left' : 'unlisted';
    for (const path of openFiles.get(agent.process.pid) ?? []) {
      const id = EVENT_LOG.exec(path)?.[1];
      if (id !== undefined && (tie === 'unlisted' || !bySession.has(id)))
        bySession.set(id, { agent, tie, since: agent.process.startedAt });
    }
  }
  // A turn that a leader runs may be older than the terminal that shows it.
  for (const [id, holder] of listed)
    bySession.set(id, { ...holder, since: Math.min(holder.since, bySession.get(id)?.since ?? Infinity) });
  const attached = new Set([...bySession.values()].map(({ agent }) => agent));
  const unattached: Agent[] = [];
  for (const agent of agents.filter((each) => !attached.has(each))) {
    const begun = scene.sessions.find(
      (followed) => !bySession.has(followed.id) && isBegunBy(agent, followed, scene.now),
    );
    if (begun) bySession.set(begun.id, { agent, tie: 'unlisted', since: agent.process.startedAt });
    else unattached.push(agent);
  }
  return { bySession, unattached };
}

/** The list and the open files are looked at less often than transcripts, so a first record can come before either. */
function isBegunBy({ cwd, process }: Agent, { session, file }: FollowedSession, now: number): boolean {
  return session.meta.cwd === cwd && file.modifiedAt > process.startedAt && now - file.modifiedAt < TIME_TO_BE_SEEN;
}

export function isHeadless({ process, args }: Agent): boolean {
  return (
    process.tty === undefined ||
    args[0] === 'agent' ||
    args.some((word) => /^(-p|--single|--prompt-(file|json))(=|$)/.test(word))
  );
}

/** A killed process stays in the list, and another may have its pid by now. */
async function listedSessions(scene: ObserveContext, agents: readonly Agent[]): Promise<Map<string, Holder>> {
  const listed = new Map<string, Holder>();
  for (const entry of asObjects(await scene.files.json(`${scene.home}/active_sessions.json`))) {
    const isListed = ({ pid, startedAt }: Process): boolean =>
      pid === asNumber(entry.pid) && startedAt <= (asTime(entry.opened_at) ?? 0) + START_SLACK;
    const [id, agent] = [asText(entry.session_id), agents.find(({ chain }) => chain.some(isListed))];
    if (id !== undefined && agent)
      listed.set(id, { agent, tie: 'listed', since: agent.process.startedAt, cwd: asText(entry.cwd) });
  }
  return listed;
}
