// A process leaves `inuse.<pid>.lock` in the folder of a session that it starts. Newer versions also list open sessions.
import { asObject, asTime } from '../../store/json.ts';
import type { Agent, Claim, Claims, LivenessContext, ProgramRule, Signal } from '../liveness/index.ts';
import { hasFlag, hasTurnSince, likelySession, nobody, START_SLACK_MS, unclaimed, unknown } from '../liveness/index.ts';
import { subagentSignal } from './activity.ts';
import type { CopilotState } from './records/state.ts';
import { home } from './store.ts';

const CLOSED = nobody('no running process has it open');
const SCRIPT_FLAG = /^(-p|--prompt(=.*)?)$/s;
/** With one of these it serves an editor, which shows its sessions and requests. */
const EDITOR_FLAG = /^--(headless|stdio|server|acp)$/;

export const program: ProgramRule = {
  command: 'copilot',
  npmPackage: '@github/copilot',
  home,
  // AWS has a `copilot` too, whose every use begins with a plain word.
  isTool: ([first = '']) => /^([a-z]+|-h|--help|-v|--version)$/.test(first),
  isHeadless: (args) => hasFlag(args, SCRIPT_FLAG) || hasFlag(args, EDITOR_FLAG),
};

export async function claims(context: LivenessContext<CopilotState>): Promise<Claims<Signal>> {
  const { agents, sessions, transcripts, files, processes } = context;
  const list = await files.json(`${context.home}/open-sessions-state.json`);
  const opened = Object.entries(asObject(list))
    .map(([id, entry]) => ({ id, at: asTime(asObject(entry).openedAt) ?? 0 }))
    .sort((a, b) => a.at - b.at);
  const held = new Map<string, Claim<Signal>>();
  for (const id of new Set([
    ...opened.map((entry) => entry.id),
    ...(agents.length > 0 ? transcripts : sessions).keys(),
  ])) {
    const agent = await lockHolder(id, context);
    if (!agent) continue;
    const holder = hasFlag(agent.args, SCRIPT_FLAG) ? 'background' : 'terminal';
    held.set(id, { id, agent, holder, because: 'a running process has its lock' });
  }
  // A resumed session has no lock.
  for (const agent of unclaimed(agents, held.values()).filter(({ args }) => !hasFlag(args, EDITOR_FLAG))) {
    const listed = opened.findLast(({ id, at }) => !held.has(id) && at >= agent.process.startedAt)?.id;
    const free = [...sessions.values()].filter(({ id }) => !held.has(id));
    const id = listed ?? likelySession(agent, free);
    const because = listed ? 'it was opened after a running process started' : 'a process runs in its folder';
    if (id !== undefined) held.set(id, { id, agent, because });
  }
  const all = [...held.values()].flatMap((claim) => [claim, ...subagentsOf(claim, context)]);
  if (list || !processes) return { claims: all, others: CLOSED };
  // With no list, only a logged exit or a dead process's lock proves that a session is closed.
  const closed = [...sessions.values()].filter(({ id, state }) => state.exited || locksOf(id, context).length > 0);
  const known = closed.map(({ id }) => [id, { presence: CLOSED }] as const);
  return { claims: all, known, others: unknown('no process has left a mark on it') };
}

/** The SDK runs `copilot-runtime`, or loads it into the editor's own process, so the holder may have any name. */
async function lockHolder(id: string, context: LivenessContext): Promise<Agent | undefined> {
  for (const { pid, at } of locksOf(id, context)) {
    const process = context.processes?.find((each) => each.pid === pid && each.startedAt <= at + START_SLACK_MS);
    if (!process) continue;
    // A lock made in a container or on another machine may name any pid here.
    const opened = process.argv.join(' ').includes('copilot')
      ? undefined
      : await context.inspector.openFiles([process], String(context.transcripts.size));
    if (!opened || opened.get(pid)?.some((path) => path.includes(id))) return context.agentOf(process);
  }
  return undefined;
}

function locksOf(id: string, { home, files }: LivenessContext): { pid: number; at: number }[] {
  return (files.inside(`${home}/session-state/${id}`) ?? []).flatMap(({ path, modifiedAt }) => {
    const pid = /\/inuse\.(\d+)\.lock$/.exec(path)?.[1];
    return pid ? [{ pid: Number(pid), at: modifiedAt }] : [];
  });
}

/** A subagent has no transcript of its own, so its row is made from its parent's. It dies with the process that began it. */
function subagentsOf(claim: Claim<Signal>, { sessions }: LivenessContext<CopilotState>): Claim<Signal>[] {
  const parent = sessions.get(claim.id);
  if (!parent || !hasTurnSince(parent, claim.agent.process.startedAt)) return [];
  return parent.state.subagents.map((subagent) => {
    const facts = { parent: parent.id, title: subagent.title, cwd: parent.session.meta.cwd };
    return { ...claim, id: subagent.id, holder: 'background', facts, mark: subagentSignal(subagent, parent) };
  });
}
