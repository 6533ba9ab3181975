import type { Presence, Signal } from '../../session/presence.ts';
import type { FollowedSession, Observation, ObserveContext, SessionObservation } from '../observation.ts';
import type { Agent } from '../shared/agents.ts';
import { linkTo, paneOf } from '../shared/pane.ts';
import { isDrawnBy } from '../shared/terminal.ts';
import { allowsEverything, findGeminis, isHeadless, servesAnEditor } from './agents.ts';
import { judge } from './judge.ts';
import { findOwnedSessions } from './owners.ts';
import type { GeminiState } from './records/state.ts';
import type { Candidate } from './switches.ts';
import { type Work, workOf, worksFor } from './work.ts';

const UNSEEN: Presence = { holder: 'unknown', because: 'no process can be seen' };
const GONE: Presence = { holder: 'nobody', because: 'no gemini process in its folder has it open' };
const OVER: Presence = { holder: 'nobody', because: 'its parent is not waiting for it' };
const COPIED: Presence = { holder: 'unknown', because: 'it was written in another home' };
const IN_EDITOR: Presence = { holder: 'unknown', because: "an editor's gemini process may have it open" };

export async function observe(scene: ObserveContext<GeminiState>): Promise<Observation> {
  const agents = await findGeminis(scene);
  const editors = agents?.filter(servesAnEditor) ?? [];
  const plain = agents?.filter((agent) => !servesAnEditor(agent)) ?? [];
  const owned = await findOwnedSessions(scene, plain);
  const sessions = new Map<string, SessionObservation>();
  const unsettled = await Promise.all(plain.map((agent) => sight(scene, agent, owned.get(agent), sessions)));
  const byWholeId = new Map(scene.sessions.map((followed) => [followed.session.meta.id, followed]));
  for (const followed of scene.sessions) {
    const parent = followed.state.parent === undefined ? undefined : byWholeId.get(followed.state.parent);
    if (parent && !worksFor(followed, parent)) sessions.set(followed.id, { presence: OVER });
    const sighting = sessions.has(followed.id) ? undefined : sightUnowned(followed, scene.home, editors);
    if (sighting) sessions.set(followed.id, sighting);
  }
  return { sessions, others: agents ? GONE : UNSEEN, unsettled: unsettled.includes(true) };
}

/** Adds what is seen of the agent's session and its subagents, and resolves to whether that is unsettled. */
async function sight(
  scene: ObserveContext<GeminiState>,
  agent: Agent,
  owned: Candidate | undefined,
  sightings: Map<string, SessionObservation>,
): Promise<boolean> {
  const { inspector, sessions } = scene;
  const headless = isHeadless(agent);
  const main = sessions.find(({ id }) => id === owned?.id);
  const heldSince = Math.max(main?.state.opening.at ?? 0, agent.process.startedAt);
  const work = workOf(agent, main, heldSince, { sessions, processes: (await inspector.processes()) ?? [] });
  const pane = await paneOf(agent.process, inspector);
  const { signal, unsettled = false } = await judge(
    scene,
    work,
    !headless && isDrawnBy(pane, agent.process) ? pane : undefined,
  );

  const because = 'a gemini process has it open';
  const presence: Presence = {
    holder: headless ? 'background' : 'terminal',
    because,
    heldSince,
    pid: agent.process.pid,
    pane: linkTo(pane),
  };
  const facts = { cwd: agent.cwd, headless, approvalMode: allowsEverything(agent) ? 'yolo' : undefined };
  // A script's run has no row until it has a transcript.
  const id = owned?.id ?? (headless ? undefined : `pid-${agent.chain[0]?.pid}`);
  if (id !== undefined)
    sightings.set(id, { presence: { ...presence, signal: main ? shareOf(main, work, signal) : signal }, facts });
  for (const child of work.members.slice(1))
    sightings.set(child.id, { presence: { ...presence, holder: 'background', signal: shareOf(child, work, signal) } });
  return unsettled;
}

/** What a finding about the whole process means for one of its sessions. */
function shareOf(member: FollowedSession<GeminiState>, work: Work, signal: Signal | undefined): Signal | undefined {
  const { openCalls } = member.session;
  const running = work.running.find((call) => openCalls.includes(call));
  if (running) return { activity: 'working', because: 'its command is running', callId: running.id };
  if (signal?.activity !== 'blocked') return signal;
  const asks =
    signal.callId === undefined ? member === work.members[0] : openCalls.some(({ id }) => id === signal.callId);
  return asks ? signal : { activity: 'working', because: 'its turn is under way' };
}

function sightUnowned(
  { session, state, file }: FollowedSession<GeminiState>,
  home: string,
  editors: readonly Agent[],
): SessionObservation | undefined {
  // Each launch makes a file, and older versions do not say whose subagent a session is.
  const isEmpty = session.entryCount === 0 && session.badLines === 0 && state.opening.at !== undefined;
  if (state.parent === undefined && (isEmpty || state.isSubagent)) return { hidden: true };
  if (state.writtenIn !== undefined && state.writtenIn !== home) return { presence: COPIED };
  return editors.some(({ process }) => process.startedAt < file.modifiedAt) ? { presence: IN_EDITOR } : undefined;
}
