import { posix } from 'node:path';
import type { Pane } from '../../machine/terminals/terminal.ts';
import type { Presence } from '../../session/presence.ts';
import type { FollowedSession, Observation, ObserveContext, SessionObservation } from '../observation.ts';
import type { Agent } from '../shared/agents.ts';
import { linkTo, paneOf } from '../shared/pane.ts';
import { isDrawnBy, isStarting } from '../shared/terminal.ts';
import { readDossier } from './facts.ts';
import { findHolders, type Holder, type Holders, isHeadless } from './holders.ts';
import { EVENT_LOG } from './log.ts';
import { readSignal } from './signal.ts';
import type { GrokState } from './records/state.ts';
import { launchSignal } from './terminal.ts';

interface Seen extends SessionObservation {
  id: string;
  unsettled?: boolean;
}

const UNSEEN: Presence = { holder: 'unknown', because: 'no process can be seen' };
const GONE: Presence = { holder: 'nobody', because: 'no grok process has it open' };
const LEFT: Presence = { holder: 'nobody', because: 'its terminal has moved on to another session' };
const COPIED: Presence = { holder: 'unknown', because: 'it was written in another home' };

export async function observe(scene: ObserveContext<GrokState>): Promise<Observation> {
  const holders = await findHolders(scene);
  const parents = parentsOf(scene.sessions);
  const followed = new Set(scene.sessions.map(({ id }) => id));
  const unfollowed = [...(holders?.bySession ?? [])].filter(([id, { tie }]) => !followed.has(id) && tie !== 'left');
  const seen = await Promise.all([
    ...scene.sessions.map((session) => sightSession(scene, session, parents, holders)),
    ...unfollowed.map(([id, holder]) => sightUnfollowed(scene, id, holder)),
    ...(holders?.unattached ?? []).map((agent) => sightUnattached(scene, agent)),
  ]);
  return {
    sessions: new Map(seen.map(({ id, presence, facts }) => [id, { presence, facts }])),
    others: holders ? GONE : UNSEEN,
    unsettled: seen.some(({ unsettled }) => unsettled),
  };
}

/** A subagent in a worktree does not lie beside its parent, so only the parent's transcript ties them. */
function parentsOf(sessions: readonly FollowedSession<GrokState>[]): Map<string, string> {
  const named = sessions.flatMap(({ id, session: { meta } }) =>
    meta.parent === undefined ? [] : [[id, meta.parent] as const],
  );
  return new Map([
    ...sessions.flatMap(({ id, state }) => state.spawned.map((child) => [child, id] as const)),
    ...named,
  ]);
}

async function sightSession(
  scene: ObserveContext<GrokState>,
  followed: FollowedSession<GrokState>,
  parents: Map<string, string>,
  holders: Holders | undefined,
): Promise<Seen> {
  const { id } = followed;
  const parent = parents.get(id);
  const { facts, writtenIn = scene.home } = await readDossier(scene, followed, parent);
  const holder = (parent === undefined ? undefined : holders?.bySession.get(parent)) ?? holders?.bySession.get(id);
  const unheld = holders ? (writtenIn === scene.home ? GONE : COPIED) : UNSEEN;
  if (!holder && (unheld === GONE || followed.session.turn?.phase !== 'started'))
    return { id, facts, presence: unheld };

  const log =
    (await scene.files.fold(`${posix.dirname(followed.file.path)}/events.jsonl`, EVENT_LOG)) ?? EVENT_LOG.start();
  if (log.allowsEverything) facts.approvalMode = 'always-approve';
  if (!holder)
    return {
      id,
      facts,
      presence: {
        ...unheld,
        signal: (await readSignal(scene, followed, log, 0, facts.headless ? undefined : {})).signal,
      },
    };

  const { agent } = holder;
  const pane = await paneOf(agent.process, scene.inspector);
  const isAttended = agent.args[0] === 'agent' || !isHeadless(agent);
  const terminal = isAttended ? { agent, pane: isDrawnBy(pane, agent.process) ? pane : undefined } : undefined;
  const { signal, unsettled } = await readSignal(scene, followed, log, holder.since, terminal);
  if (holder.tie === 'left' && !log.isInTurn) return { id, facts, presence: LEFT };
  const presence = { ...heldBy(holder, pane), signal };
  return { id, facts, unsettled, presence: parent === undefined ? presence : { ...presence, holder: 'background' } };
}

/** It is too old to be followed yet, or nothing has been typed in it. */
async function sightUnfollowed(scene: ObserveContext, id: string, holder: Holder): Promise<Seen> {
  if (holder.tie !== 'listed' && !scene.transcripts.has(id)) return { id };
  return {
    id,
    presence: heldBy(holder, await paneOf(holder.agent.process, scene.inspector)),
    facts: { cwd: holder.cwd },
  };
}

/** It is starting, or is held at a prompt that comes before any session. */
async function sightUnattached(scene: ObserveContext, agent: Agent): Promise<Seen> {
  const id = `pid-${agent.process.pid}`;
  // A script's run is never listed, and opens its log unseen.
  if (isHeadless(agent)) return { id, unsettled: isStarting(agent, scene.now) };
  const pane = await paneOf(agent.process, scene.inspector);
  const signal = await launchSignal(scene, { agent, pane: isDrawnBy(pane, agent.process) ? pane : undefined });
  const presence: Presence = {
    ...heldBy({ agent, tie: 'listed', since: agent.process.startedAt }, pane),
    because: 'a grok process is running with no session yet',
    signal,
  };
  return {
    id,
    presence,
    facts: { cwd: agent.cwd },
    unsettled: (signal && !signal.doubtful) || isStarting(agent, scene.now),
  };
}

function heldBy({ agent, tie, since }: Holder, pane: Pane | undefined): Presence {
  return {
    holder: tie === 'listed' || (tie === 'unlisted' && !isHeadless(agent)) ? 'terminal' : 'background',
    because: tie === 'listed' ? 'a live grok process lists it as open' : 'a grok process has its event log open',
    heldSince: since,
    pid: agent.process.pid,
    pane: linkTo(pane),
  };
}
