import type { Pane } from '../../machine/terminals/terminal.ts';
import type { Presence, Signal } from '../../session/presence.ts';
import type { Turn } from '../../session/session.ts';
import type { SideFacts, FollowedSession, Observation, ObserveContext, SessionObservation } from '../observation.ts';
import { linkTo, paneOf } from '../shared/pane.ts';
import { isDrawnBy } from '../shared/terminal.ts';
import { possibleAskers, shownFirst } from './asking.ts';
import { sideFacts } from './facts.ts';
import { findHolders, type Holder } from './holders.ts';
import { runningBelow } from './running.ts';
import { reportOfStatus, type Report } from './signal.ts';
import { afterFirstPrompt, beforeFirstPrompt, type Guess } from './silent.ts';
import type { ClaudeState } from './records/state.ts';
import { readStatusFiles, type StatusFile } from './status.ts';
import { isFromElsewhere, uncheckedReport, UNSEEN } from './unseen.ts';

type ClaudeScene = ObserveContext<ClaudeState>;

const CLOSED: Presence = { holder: 'nobody', because: 'no running process has it open' };
const UNMARKED: Presence = { holder: 'unknown', because: 'its home has no status files' };

export async function observe(scene: ClaudeScene): Promise<Observation> {
  const [files, processes] = await Promise.all([readStatusFiles(scene), scene.inspector.processes()]);
  const seen: Observation = { sessions: new Map(), others: !processes ? UNSEEN : files ? CLOSED : UNMARKED };
  const facts = await Promise.all(scene.sessions.map((followed) => sideFacts(scene, followed)));
  scene.sessions.forEach(({ id }, at) => facts[at] && seen.sessions.set(id, facts[at]));

  const holders = processes ? await findHolders(scene, files ?? [], processes) : new Map<string, Holder>();
  await Promise.all([...holders].map(([id, holder]) => noteHeld(seen, scene, id, holder)));
  for (const file of files ?? []) {
    if (!holders.has(file.sessionId) && (!processes || (await isFromElsewhere(file, scene))))
      noteUnseen(seen, scene, file);
  }
  return seen;
}

async function noteHeld(seen: Observation, scene: ClaudeScene, id: string, holder: Holder): Promise<void> {
  const { process, file, unattended } = holder;
  const written = scene.transcripts.has(id);
  // Editors and daemons keep spare processes ready.
  if (unattended && !written && file?.status !== 'busy') return;

  const family = familyOf(id, scene);
  const pane = await paneOf(process, scene.inspector);
  const guess = await activityOf(scene, holder, family, isDrawnBy(pane, process) ? pane : undefined, written);
  seen.unsettled ||= guess.unsettled;

  const presence: Presence = {
    holder: unattended ? 'background' : 'terminal',
    because: file ? 'its status file names a running process' : 'a process runs in its folder',
    heldSince: process.startedAt,
    pid: process.pid,
    pane: linkTo(pane),
  };
  const facts: SideFacts = family.find((member) => member.id === id)?.session.meta.cwd
    ? {}
    : { cwd: holder.cwd, version: file?.version };
  note(seen, id, { hidden: false, facts: { ...seen.sessions.get(id)?.facts, ...facts } });
  noteFamily(seen, id, family, presence, guess.report);
}

async function activityOf(
  scene: ClaudeScene,
  holder: Holder,
  family: readonly FollowedSession[],
  screen: Pane | undefined,
  written: boolean,
): Promise<Guess> {
  const { process, file, unattended } = holder;
  const askers =
    (file?.status ?? 'waiting') === 'waiting'
      ? possibleAskers(family, runningBelow(process, (await scene.inspector.processes()) ?? []))
      : [];
  const report =
    file?.status === undefined ? undefined : reportOfStatus(file, await shownFirst(askers, screen, scene.inspector));
  if (report || unattended) return { report, unsettled: false };
  return written ? afterFirstPrompt(scene, family, screen, askers) : beforeFirstPrompt(scene, holder, screen);
}

function noteUnseen(seen: Observation, scene: ClaudeScene, file: StatusFile): void {
  const family = familyOf(file.sessionId, scene);
  if (family.length === 0) return;
  const report = uncheckedReport(
    file,
    scene.now,
    possibleAskers(family, ({ stage }) => stage === 'started'),
  );
  noteFamily(seen, file.sessionId, family, UNSEEN, report);
}

/** A session and its subagents at any depth: all of them record the id of the session at the top. */
function familyOf(id: string, { sessions }: ClaudeScene): FollowedSession<ClaudeState>[] {
  return sessions.filter((followed) => followed.id === id || followed.state.meta.parent === id);
}

/** One report speaks for the whole process. It says of a subagent only that it asks, or that its open turn is over. */
function noteFamily(
  seen: Observation,
  id: string,
  family: readonly FollowedSession[],
  presence: Presence,
  report?: Report,
): void {
  if (!report) return note(seen, id, { presence });
  const { askerId = id, ...signal } = report;
  const ownTurn = family.find((member) => member.id === id)?.session.turn;
  const own = { ...signal, callId: askerId === id ? signal.callId : undefined };
  note(seen, id, { presence: { ...presence, signal: asCurrent(own, ownTurn) } });

  const holder = presence.holder === 'terminal' ? 'background' : presence.holder;
  for (const { id: member, session } of family) {
    const isConcerned = member === askerId || (signal.activity === 'resting' && session.turn?.phase === 'started');
    if (member !== id && isConcerned)
      note(seen, member, { presence: { ...presence, holder, signal: asCurrent(signal, session.turn) } });
  }
}

/** A status holds until it is rewritten, so it loses a time by which a later turn would overrule it. */
function asCurrent(signal: Signal, turn: Turn | undefined): Signal {
  return (signal.at ?? 0) > (turn?.at ?? 0) ? signal : { ...signal, at: undefined };
}

function note(seen: Observation, id: string, news: SessionObservation): void {
  seen.sessions.set(id, { ...seen.sessions.get(id), ...news });
}
