// Turns a vendor's `Liveness` into its adapter's `observe`: processes, then claims, then what each held session is doing.
import type { Presence } from '../../session/presence.ts';
import type { FollowedSession, Observation, ObserveContext, SessionObservation } from '../observation.ts';
import { argumentsTo, findAgents, toAgent } from './agents.ts';
import { blocked, hasTurnSince, spread, unclaimed, UNSEEN } from './evidence.ts';
import type { Claim, Finding, Held, Liveness, LivenessContext } from './liveness.ts';

/** Until an agent is this old, it may yet draw a dialog or open a session, and no watched file changes when it does. */
const STARTUP_MS = 30_000;

export function observeWith<State, Mark>(
  liveness: Liveness<State, Mark>,
): (context: ObserveContext<State>) => Promise<Observation> {
  return async (outer) => {
    const context = await contextFor(liveness, outer);
    const { claims, others, known, accountedFor, sessionless } = await liveness.claims(context);
    const sessions = new Map<string, SessionObservation>(known);
    const bare = unclaimed(context.agents, claims).filter((agent) => !accountedFor?.includes(agent));
    const placeholders = bare.flatMap((agent): Claim<Mark>[] => {
      const usual = { id: `pid-${agent.process.pid}`, agent, because: 'a process runs in its folder' };
      return agent.headless ? [] : [{ ...usual, ...sessionless?.(agent) }];
    });
    const claimed = new Set(claims.map(({ id }) => id));

    const observe = async (claim: Claim<Mark>): Promise<boolean | undefined> => {
      const { id, agent, since = agent.process.startedAt } = claim;
      const held: Held<State, Mark> = {
        ...claim,
        since,
        holder: claim.holder ?? (agent.headless ? 'background' : 'terminal'),
        main: context.sessions.get(id),
        family: familyOf(id, context),
      };
      const mayBeStarting =
        !claimed.has(id) ||
        (liveness.dialogs.followClaim && held.holder === 'terminal' && !hasTurnSince(held.main, since));
      const finding = mayBeStarting
        ? await findStartupDialog(liveness, held, context, others.holder === 'nobody')
        : ((await liveness.activity?.(held, context)) ?? {});
      for (const [member, news] of observationsOf(held, finding, context))
        if (member === id || !claimed.has(member))
          sessions.set(member, { ...news, facts: { ...sessions.get(member)?.facts, ...news.facts } });
      return finding.unsettled;
    };
    const answers = await Promise.all([...claims, ...placeholders].map(observe));
    const unsettled =
      answers.includes(true) || bare.some(({ process }) => context.now - process.startedAt < STARTUP_MS);
    return { sessions, others: context.processes ? others : UNSEEN, unsettled };
  };
}

async function contextFor<State, Mark>(
  liveness: Liveness<State, Mark>,
  outer: ObserveContext<State>,
): Promise<LivenessContext<State>> {
  const [processes, agents] = await Promise.all([outer.inspector.processes(), findAgents(liveness, outer)]);
  const agentOf: LivenessContext['agentOf'] = async (process) => {
    const args = argumentsTo(liveness.program, process.argv) ?? process.argv.slice(1);
    const found = agents.find(({ chain }) => chain.includes(process));
    return found ?? toAgent({ process, chain: [process], args }, liveness, outer.inspector);
  };
  return { ...outer, processes, agents, agentOf };
}

/** A session, then its subagents at any depth. */
export function familyOf<State>(
  id: string,
  { sessions, childrenOf }: LivenessContext<State>,
): FollowedSession<State>[] {
  const ids = new Set([id]);
  for (const parent of ids) for (const child of childrenOf(parent)) ids.add(child);
  return [...ids].flatMap((member) => sessions.get(member) ?? []);
}

/** `everyOpenIsMarked`: a missing claim suggests a dialog only if the agent would otherwise have made one. */
async function findStartupDialog<State, Mark>(
  liveness: Liveness<State, Mark>,
  held: Held<State, Mark>,
  context: LivenessContext<State>,
  everyOpenIsMarked: boolean,
): Promise<Finding> {
  const { pane, process } = held.agent;
  const age = context.now - process.startedAt;
  if (pane) {
    const { startup, because = 'its pane shows a dialog' } = liveness.dialogs;
    const message = startup((await pane.text()) ?? '');
    return message ? { signal: blocked(because, { message }), unsettled: true } : { unsettled: age < STARTUP_MS };
  }
  const suspicion = everyOpenIsMarked ? await liveness.suspectDialog?.(held, context) : undefined;
  if (!suspicion || age < suspicion.afterMs) return { unsettled: suspicion !== undefined };
  return { signal: blocked(suspicion.because, { message: suspicion.message, doubtful: true }) };
}

function observationsOf<State, Mark>(
  { id, agent, holder, because, since, main, family, facts, ...claim }: Held<State, Mark>,
  { signal, bySession = spread(id, family, signal) }: Finding,
  { transcripts }: LivenessContext<State>,
): [string, SessionObservation][] {
  // Editors and daemons keep spare processes ready, which are no sessions until they are used.
  if (holder === 'background' && !transcripts.has(id) && !facts?.parent && signal?.activity !== 'working') return [];
  const presence: Presence = { holder, because, heldSince: since, pid: agent.process.pid, pane: agent.paneLink };
  const cwd = main?.session.meta.cwd ?? claim.cwd ?? agent.cwd;
  const subagents = [...bySession].filter(([member]) => member !== id);
  return [
    [id, { presence: { ...presence, signal: bySession.get(id) }, facts: { cwd, ...facts }, hidden: false }],
    ...subagents.map(([member, own]): [string, SessionObservation] => [
      member,
      { presence: { ...presence, holder: 'background', signal: own } },
    ]),
  ];
}
