// A terminal lists the session that it shows in `active_sessions.json`. Whatever runs a session keeps its event log open.
import { asNumber, asObjects, asText, asTime } from '../../store/json.ts';
import type { Claim, Claims, LivenessContext, ProgramRule } from '../liveness/index.ts';
import {
  agentThatWrote,
  COPIED,
  hasFlag,
  sessionsInTurn,
  likelySession,
  nobody,
  resting,
  unclaimed,
  UNSEEN,
} from '../liveness/index.ts';
import { activity } from './activity.ts';
import { readEventLog } from './event-log.ts';
import { isCopied, relatedFacts } from './facts.ts';
import type { GrokState } from './records/state.ts';
import { home } from './store.ts';

const TOOL =
  /^(clone|completions|cursor-worker|doctor|du|export|help|inspect|leader|login|logout|mcp|memory|models|plugin|sessions|setup|share|trace|update|usage|v|version|worktree|wrap|-[hv]|--help|--version)$/;
const EVENT_LOG_PATH = /\/sessions\/[^/]+\/([^/]+)\/events\.jsonl$/;
/** The list and the open files are read less often than transcripts, so a first record can be seen this long before either. */
const MARK_LAG_MS = 2000;

export const program: ProgramRule = {
  command: 'grok',
  npmPackage: '@xai-official/grok',
  home,
  isTool: ([first = '']) => TOOL.test(first),
  isHeadless: (args) => args[0] === 'agent' || hasFlag(args, /^(-p|--single|--prompt-(file|json))(=|$)/),
};

export async function claims(context: LivenessContext<GrokState>): Promise<Claims> {
  const { sessions, processes } = context;
  const known = relatedFacts(sessions);
  const held = await findHeld(context);
  const all: Claim[] = [];
  for (const [id, own] of held) {
    const children = [...context.childrenOf(id), ...(sessions.get(id)?.state.spawned ?? [])];
    const parent = sessions.get(id)?.session.meta.parent ?? known.get(id)?.facts?.parent;
    if (parent !== undefined && held.has(parent)) continue;
    const subagents = [...new Set(children)].filter((child) => sessions.has(child));
    for (const claim of [own, ...subagents.map((child) => ({ ...own, id: child, holder: 'background' as const }))]) {
      const log = await readEventLog(sessions.get(claim.id), context);
      const presence = { ...nobody('its terminal has moved on to another session'), signal: resting('it was left') };
      const facts = {
        ...claim.facts,
        runs: log.runs,
        approvalMode: log.allowsEverything ? 'always-approve' : undefined,
      };
      if (own.wasLeft && !log.isInTurn) known.set(claim.id, { ...known.get(claim.id), presence });
      else all.push({ ...claim, facts });
    }
  }
  // The event log says whether a turn whose process is out of sight asks, and whether a closed one was taken back.
  const others = nobody('no grok process has it open');
  for (const followed of sessionsInTurn(sessions).filter(({ id }) => !held.has(id))) {
    const presence = !processes ? UNSEEN : (await isCopied(followed, context)) ? COPIED : others;
    const { signal } = await activity({ main: followed, since: 0 }, context);
    known.set(followed.id, { ...known.get(followed.id), presence: { ...presence, signal } });
  }
  return { claims: all, known, others };
}

/** `wasLeft`: its terminal shows another session now, and keeps this one's log open. */
async function findHeld(context: LivenessContext): Promise<Map<string, Claim & { wasLeft?: boolean }>> {
  const { agents, sessions, transcripts, now } = context;
  const listed = asObjects(await context.files.json(`${context.home}/active_sessions.json`)).flatMap((entry) => {
    const [id, cwd] = [asText(entry.session_id), asText(entry.cwd)];
    const agent = agentThatWrote(agents, asNumber(entry.pid), asTime(entry.opened_at) ?? 0);
    return id !== undefined && agent ? [{ id, agent, facts: { cwd } }] : [];
  });
  const openFiles = await context.inspector.openFiles(
    agents.map(({ process }) => process),
    context.sessionsWritten,
  );
  const held = new Map<string, Claim & { wasLeft?: boolean }>();
  const because = 'a grok process has its event log open';
  for (const agent of agents) {
    const wasLeft = listed.some((entry) => entry.agent === agent);
    for (const id of openFiles.get(agent.process.pid)?.flatMap((path) => EVENT_LOG_PATH.exec(path)?.[1] ?? []) ?? []) {
      const holder = wasLeft || !transcripts.has(id) ? 'background' : undefined;
      if (!wasLeft || !held.has(id)) held.set(id, { id, agent, because, holder, wasLeft });
    }
  }
  for (const entry of listed) {
    // A turn that the shared leader process runs may be older than the terminal that shows it.
    const since = Math.min(entry.agent.process.startedAt, held.get(entry.id)?.agent.process.startedAt ?? Infinity);
    held.set(entry.id, { ...entry, since, holder: 'terminal', because: 'a live grok process lists it as open' });
  }
  for (const agent of unclaimed(agents, held.values())) {
    const fresh = [...sessions.values()].filter(({ id, file }) => !held.has(id) && now - file.modifiedAt < MARK_LAG_MS);
    const id = likelySession(agent, fresh);
    if (id !== undefined) held.set(id, { id, agent, because });
  }
  return held;
}
