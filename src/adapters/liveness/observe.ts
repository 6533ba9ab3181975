// Turns a vendor's `Liveness` into its adapter's `observe`: processes, then claims, then what each held session is doing.
import type { Inspector } from '../../machine/processes/inspector.ts';
import type { Signal } from '../../session/presence.ts';
import type { Observation, ObserveContext, SessionObservation } from '../observation.ts';
import { findAgents } from './agents.ts';
import {
  blocked,
  familyOf,
  hasTurnSince,
  isInTurn,
  PENDING,
  sessionsWhere,
  spread,
  unclaimed,
  UNSEEN,
} from './evidence.ts';
import type { Claim, Activity, Held, Liveness, LivenessContext } from './liveness.ts';
import { paneOutsideTmux } from './pane.ts';

/** Until an agent is this old, it may yet draw a dialog or open a session, and no watched file changes when it does. */
const STARTUP_MS = 30_000;
/** With no dialog in the way, an agent has opened its session within this time. */
const LAUNCH_MS = 4000;

type Observe<State> = (context: ObserveContext<State>) => Promise<Observation>;
type AnyLiveness = Liveness<unknown, unknown>;
type AnyHeld = Held<unknown, unknown>;

const writtenSince = sessionsWhere(({ file }, since: number) => file.modifiedAt >= since);

export function observeWith<State, Mark>(liveness: Liveness<State, Mark>): Observe<State> {
  return async (context) => {
    const running = await findAgents(liveness, context);
    const since = running.agents[0]?.process.startedAt ?? Infinity;
    const written = writtenSince(context.sessions, since);
    return observe(liveness, { ...context, ...running, sessionsWritten: String(written.length) }, context.inspector);
  };
}

async function observe(liveness: AnyLiveness, context: LivenessContext, inspector: Inspector): Promise<Observation> {
  const { claims, others, known, sessionless } = await liveness.claims(context);
  // A missing claim suggests a dialog only in a home where every open session leaves a mark.
  const suspectDialog = others.holder === 'nobody' ? liveness.suspectDialog : undefined;
  const claimed = new Map(claims.map((claim) => [claim.id, claim]));
  const bare = unclaimed(context.agents, claims);
  const placeholders = bare.flatMap((agent): Claim<unknown>[] => {
    const usual = { id: `pid-${agent.process.pid}`, agent, because: 'a process runs in its folder' };
    return agent.headless ? [] : [{ ...usual, ...sessionless?.(agent) }];
  });
  const sessions = new Map<string, SessionObservation>(known);
  let unsettled = bare.some(({ process }) => context.now - process.startedAt < STARTUP_MS);
  let expectsProcesses = false;
  let recheckAt = Infinity;

  const observeHeld = async (claim: Claim<unknown>): Promise<void> => {
    const { id, agent, because, facts, since = agent.process.startedAt } = claim;
    const holder = claim.holder ?? (agent.headless ? 'background' : 'terminal');
    const held = { ...claim, since, holder, main: context.sessions.get(id), family: familyOf(id, context) };
    const isBeforeFirstPrompt = holder === 'terminal' && !hasTurnSince(held.main, since);
    const mayBeStarting = !claimed.has(id) || (liveness.dialogs.followClaim && isBeforeFirstPrompt);
    const find = async (seen: AnyHeld): Promise<Activity> =>
      mayBeStarting
        ? findStartupDialog({ ...liveness, suspectDialog }, seen, context)
        : ((await liveness.activity?.(seen, context)) ?? {});
    const finding = await settledByOtherTerminal(held, find, liveness, inspector);
    expectsProcesses ||= approvalShowsOnlyAsProcess(held, finding, liveness);
    unsettled ||= finding.unsettled ?? false;
    recheckAt = Math.min(recheckAt, finding.recheckAt ?? Infinity);
    // Editors and daemons keep spare processes ready, which are no sessions until they are used.
    const isUsed = context.transcripts.has(id) || facts?.parent || finding.signal?.activity === 'working';
    if ((holder === 'background' || agent.headless) && !isUsed) return;

    const signals = finding.bySession ?? spread(id, held.family, finding.signal);
    const presence = {
      holder,
      because,
      heldSince: since,
      pid: agent.process.pid,
      pane: agent.paneLink,
      attach: claim.attach,
      isPending: others.isPending,
    };
    const all = { ...sessions.get(id)?.facts, ...facts, cwd: held.main?.session.meta.cwd ?? facts?.cwd ?? agent.cwd };
    sessions.set(id, { presence: { ...presence, signal: signals.get(id) }, facts: all, hidden: false });
    for (const [child, signal] of [...signals].filter(([member]) => member !== id && !claimed.has(member)))
      sessions.set(child, { ...sessions.get(child), presence: { ...presence, holder: 'background', signal } });
  };
  await Promise.all([...claimed.values(), ...placeholders].map(observeHeld));
  inspector.expectProcesses(context.home, expectsProcesses);
  // Every Mac has a `ps`, so it has only timed out, and the next may show that any of these has exited.
  if (!context.processes && context.machine.platform === 'darwin')
    return { ...asPending(sessions), unsettled, recheckAt };
  // An agent whose folder is not known for sure may hold any session that nothing has claimed.
  const rest = bare.some(({ isCwdGuessed }) => isCwdGuessed) ? PENDING : others;
  return { sessions, others: context.processes ? rest : UNSEEN, unsettled, recheckAt };
}

function asPending(sessions: ReadonlyMap<string, SessionObservation>): Pick<Observation, 'sessions' | 'others'> {
  const doubted = [...sessions].map(
    ([id, seen]) => [id, { ...seen, presence: seen.presence && { ...seen.presence, isPending: true } }] as const,
  );
  return { sessions: new Map(doubted), others: { ...UNSEEN, isPending: true } };
}

/** An agent that reports its activity says when its last dialog closes, but not when one gives way to the next. */
function approvalShowsOnlyAsProcess({ family }: AnyHeld, { signal }: Activity, liveness: AnyLiveness): boolean {
  const calls = family.filter(isInTurn).flatMap(({ session }) => session.openCalls);
  if (!liveness.reportsActivity) return calls.length > 0;
  return signal?.activity === 'blocked' && calls.filter(({ action }) => action.type !== 'delegate').length > 1;
}

/** Terminals other than tmux cost too much to poll, so one is read only when the finding without it is in doubt. */
async function settledByOtherTerminal(
  held: AnyHeld,
  find: (held: AnyHeld) => Promise<Activity>,
  { dialogs }: AnyLiveness,
  inspector: Inspector,
): Promise<Activity> {
  const signalsOf = ({ signal, bySession }: Activity): Signal[] =>
    [signal, ...(bySession?.values() ?? [])].flatMap((each) => each ?? []);
  const { agent, family } = held;
  const finding = await find(held);
  if (agent.pane || agent.headless || !signalsOf(finding).some(({ doubtful }) => doubtful)) return finding;
  const sign = family.map(({ file }) => file.modifiedAt).join();
  const pane = await paneOutsideTmux(agent.process, sign, dialogs, inspector);
  const seen = pane && (await find({ ...held, agent: { ...agent, pane } }));
  // Some terminals give a title and no text, and a screen that cannot be read rules nothing out.
  return seen && (signalsOf(seen).length > 0 || (await pane.text()) !== undefined) ? seen : finding;
}

async function findStartupDialog(liveness: AnyLiveness, held: AnyHeld, context: LivenessContext): Promise<Activity> {
  const { pane, process } = held.agent;
  const age = context.now - process.startedAt;
  if (pane) {
    const message = liveness.dialogs.startup((await pane.text()) ?? '');
    const signal = message ? blocked('its pane shows a dialog', { message }) : undefined;
    return { signal, unsettled: signal !== undefined || age < STARTUP_MS };
  }
  const message = await liveness.suspectDialog?.(held, context);
  if (!message) return {};
  if (!held.main && age < LAUNCH_MS) return { unsettled: true, recheckAt: process.startedAt + LAUNCH_MS };
  return {
    signal: blocked('it has no pane, and seems to be held up by a start-up dialog', { message, doubtful: true }),
  };
}
