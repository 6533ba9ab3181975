import { parseYaml } from '../../store/formats.ts';
import { asText } from '../../store/json.ts';
import type { Presence, Signal } from '../../session/presence.ts';
import type { FollowedSession, Observation, ObserveContext, SessionObservation } from '../observation.ts';
import { linkTo, paneOf } from '../shared/pane.ts';
import { isDrawnBy, isStarting } from '../shared/terminal.ts';
import { findHolders, locksOf, openList, type Holder } from './holders.ts';
import type { CopilotState, Subagent } from './records/state.ts';

const CLOSED: Presence = { holder: 'nobody', because: 'no running process has it open' };
const UNSEEN: Presence = { holder: 'unknown', because: 'no process can be seen' };
const UNMARKED: Presence = { holder: 'unknown', because: 'no process has left a mark on it' };
const TRUST: Signal = {
  activity: 'blocked',
  because: 'its pane asks whether to trust the folder',
  message: 'trust this folder',
};
const TRUST_DIALOG = /Do you trust the files in this folder\?[^]*to navigate/;

export async function observe(scene: ObserveContext<CopilotState>): Promise<Observation> {
  const [holders, list] = await Promise.all([findHolders(scene), openList(scene)]);
  const sightings = scene.sessions.map(async ({ id, state }): Promise<[string, SessionObservation]> => {
    const workspace = await scene.files.text(`${scene.home}/session-state/${id}/workspace.yaml`);
    const isMarked = holders && (state.exited || locksOf(scene, id).length > 0);
    return [
      id,
      { facts: { title: asText(parseYaml(workspace).name) || undefined }, presence: isMarked ? CLOSED : undefined },
    ];
  });
  const others = !holders ? UNSEEN : list ? CLOSED : UNMARKED;
  const seen: Observation = { sessions: new Map(await Promise.all(sightings)), others };
  for (const [id, holder] of holders ?? []) await noteHeld(seen, scene, id, holder);
  return seen;
}

async function noteHeld(
  seen: Observation,
  scene: ObserveContext<CopilotState>,
  id: string,
  { agent, because }: Holder,
): Promise<void> {
  const { process, args } = agent;
  const headless = process.tty === undefined || args.some((word) => /^(-p|--prompt(=.*)?)$/s.test(word));
  // Editors keep a server ready, with no session.
  if (headless && !scene.transcripts.has(id)) return;

  const followed = scene.sessions.find((session) => session.id === id);
  const pane = await paneOf(process, scene.inspector);
  const mayAskTrust =
    isDrawnBy(pane, process) && !headless && (followed?.session.turn?.activeAt ?? 0) < process.startedAt;
  const asksTrust = mayAskTrust && TRUST_DIALOG.test((await scene.inspector.paneText(pane)) ?? '');
  // Neither the dialog nor its answer writes a file.
  seen.unsettled ||= asksTrust || (mayAskTrust && isStarting(agent, scene.now));

  const holder = headless ? 'background' : 'terminal';
  const presence: Presence = { holder, because, heldSince: process.startedAt, pid: process.pid, pane: linkTo(pane) };
  const facts = { ...seen.sessions.get(id)?.facts, cwd: followed?.session.meta.cwd ?? agent.cwd };
  seen.sessions.set(id, { presence: { ...presence, signal: asksTrust ? TRUST : undefined }, facts });
  // An earlier process's subagents died with it.
  if (followed && (followed.session.turn?.activeAt ?? 0) >= process.startedAt)
    for (const subagent of followed.state.subagents)
      seen.sessions.set(subagent.id, sightingOf(subagent, followed, presence));
}

/** A subagent has no transcript of its own, so its row is made from its parent's. */
function sightingOf(subagent: Subagent, parent: FollowedSession<CopilotState>, presence: Presence): SessionObservation {
  const facts = { parent: parent.id, title: subagent.title, cwd: parent.session.meta.cwd };
  return { facts, presence: { ...presence, holder: 'background', signal: signalOf(subagent, parent) } };
}

function signalOf({ id, running }: Subagent, { state, session }: FollowedSession<CopilotState>): Signal {
  if (!running) return { activity: 'resting', because: "its parent's transcript shows that it has finished" };
  const own = session.openCalls.filter((open) =>
    state.calls.some((call) => call.id === open.id && call.agentId === id),
  );
  const asking = own.find(({ stage }) => stage === 'asked');
  if (asking)
    return {
      activity: 'blocked',
      because: "its parent's transcript ends in its request",
      action: asking.action,
      at: asking.at,
    };
  return { activity: 'working', because: "its parent's transcript shows it at work", action: own.at(-1)?.action };
}
