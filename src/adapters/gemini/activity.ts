// A call that asks and a call that runs leave the same bytes on disk. The pane or the process table tells them apart.
import { posix } from 'node:path';
import type { Process } from '../../machine/processes/inspector.ts';
import { DEFAULT_TIMEOUTS } from '../../session/decide.ts';
import type { Action } from '../../session/events.ts';
import { currentCalls } from '../../session/request.ts';
import type {
  Activity,
  Agent,
  FollowedSession,
  Held,
  LivenessContext,
  OpenCall,
  OwnPane,
  Signal,
} from '../liveness/index.ts';
import {
  blocked,
  hasTurnSince,
  isInTurn,
  putsQuestion,
  resting,
  runsCall,
  spread,
  working,
} from '../liveness/index.ts';
import { dialogs, requestIn, RUNNING_COMMAND } from './dialogs.ts';
import type { GeminiState } from './records/state.ts';

/** A reply is written without its calls first, and a call that needs no approval is open for this long too. */
const WRITE_SETTLE_MS = 300;
/** Within this time an allowed call has begun its command or made its edit, and the title has caught up. */
const REACTION_MS = 1500;
const BOOKKEEPING_TOOL = /^(update_topic|write_todos|tracker_\w+)$/;

/** A command's process ends before its result is written: long before, in a batch. */
const seenRunning = new WeakSet<Action>();
const couldAsk = (call: OpenCall): boolean => call.asks !== undefined || putsQuestion(call);

/** What one process has in hand, by its transcripts and its children. */
interface Work {
  agent: Agent;
  /** Its session, then the subagents that have yet to report. */
  members: FollowedSession<GeminiState>[];
  /** The last reply looks final, though calls may yet be added to it. */
  isAnswered: boolean;
  /** The calls whose commands are in the process table. */
  running: OpenCall[];
  /** The calls that may be asking. While one call of a batch runs, none of the others asks. */
  undecided: OpenCall[];
  children: Process[];
  lastWriteAt: number;
}

export async function activity(held: Held<GeminiState>, { processes = [], now }: LivenessContext): Promise<Activity> {
  const { agent, main, family, since } = held;
  if (!main || !hasTurnSince(main, since)) return {};
  const members = family.filter((member) => member === main || worksFor(member, main));
  const phase = members.length > 1 ? 'started' : main.session.turn?.phase;
  if (phase !== 'started' && phase !== 'completed') return {};
  const children = processes.filter(({ parentPid }) => parentPid === agent.process.pid);
  const batches = members.map(({ session }) => currentCalls(session));
  const running = batches.flat().filter((call) => children.some((child) => runsCall(child, call)));
  const undecided = batches
    .flatMap((batch) => (batch.some((call) => running.includes(call)) ? [] : batch))
    .filter(({ action }) => action.type !== 'delegate' || members.length === 1);
  const lastWriteAt = Math.max(...members.map(({ session }) => session.lastEventAt ?? 0));
  const work = { agent, members, isAnswered: phase === 'completed', running, undecided, children, lastWriteAt };
  const quietMs = now - lastWriteAt;
  let signal: Signal | undefined;
  if (quietMs < WRITE_SETTLE_MS && running.length === 0) signal = working('it has just written to its transcript');
  else if (agent.pane) signal = await findInPane(work, agent.pane, quietMs);
  else if (!agent.headless) signal = findWithoutPane(work, quietMs);
  const bySession = spread(main.id, members, signal);
  for (const { id, session } of members) {
    const callId = running.find((call) => session.openCalls.includes(call))?.id;
    if (callId !== undefined) bySession.set(id, working('its command is running', { callId }));
  }
  const recheckAt = lastWriteAt + ([WRITE_SETTLE_MS, REACTION_MS].find((ms) => quietMs < ms) ?? Infinity);
  // A dialog opens, and one in a pane is answered, with no record written.
  return {
    bySession,
    recheckAt,
    unsettled: signal?.activity === 'working' || (signal?.activity === 'blocked' && !!agent.pane),
  };
}

/** A parent writes nothing while it waits, and a subagent that is cut short never says so. */
export function worksFor(subagent: FollowedSession, parent: FollowedSession): boolean {
  return isInTurn(subagent) && (subagent.session.startedAt ?? 0) >= (parent.session.lastEventAt ?? 0);
}

export function allowsEverything({ args }: Agent): boolean {
  return /(^| )(-y|--yolo|--approval-mode[= ]yolo)( |$)/.test(args.join(' '));
}

async function findInPane(work: Work, pane: OwnPane, quietMs: number): Promise<Signal | undefined> {
  const { isAnswered, running, undecided } = work;
  const title = pane.titleSays;
  if ((isAnswered && title === 'ready') || (running.length > 0 && undecided.length === 0)) return undefined;
  if (title === 'working' && (isAnswered || undecided.length > 0))
    return working("its pane's title says that it is working");

  const screen = (await pane.text()) ?? '';
  const message = dialogs.startup(screen);
  if (message) return blocked('its pane shows a dialog', { message });
  const { isRequest, call = undecided.find(couldAsk), heading } = requestIn(screen, undecided);
  if (isRequest ? (title ?? 'asking') === 'asking' : title === 'asking' && !RUNNING_COMMAND.test(screen)) {
    const because = title ? "its pane's title asks for action" : 'its pane shows a request';
    return blocked(because, call ? { callId: call.id } : { message: heading });
  }
  if (isAnswered && title === undefined) return undefined;
  if (title === 'ready' && quietMs > REACTION_MS) return resting("its pane's title says that it is ready");
  return working('its turn is under way, and its pane asks nothing');
}

/** A command that is in no process has not been allowed yet. Of any other call, only its silence is known. */
function findWithoutPane(work: Work, quietMs: number): Signal | undefined {
  const { agent, members, running, undecided, children, lastWriteAt } = work;
  for (const call of running) seenRunning.add(call.action);
  const needsApprovals = !allowsEverything(agent);
  const untried = undecided.filter(({ action }) => !seenRunning.has(action));
  const call = untried.find(needsApprovals ? couldAsk : putsQuestion);
  if (!call && !(needsApprovals && !work.isAnswered && members.at(-1)?.state.hidesCalls)) return undefined;
  // A call in a batch may be over, and waiting for the rest.
  const isAlone = members
    .map(({ session }) => currentCalls(session))
    .find((batch) => call && batch.includes(call))
    ?.every((other) => other === call || (other.action.type === 'other' && BOOKKEEPING_TOOL.test(other.action.name)));
  const asking = (because: string, doubtful: boolean): Signal => blocked(because, { callId: call?.id, doubtful });
  if (call && putsQuestion(call)) return asking('its transcript ends in an unanswered request', !isAlone);

  const type = call?.action.type;
  // A new child may be a hook, or the command of a call that is not written yet.
  const hasNewChild = running.length === 0 && children.some(({ startedAt }) => startedAt >= lastWriteAt);
  if (hasNewChild || quietMs < (type === 'shell' || type === 'edit' ? REACTION_MS : DEFAULT_TIMEOUTS.doubtAfter))
    return working('its transcript has a call under way');
  // In a sandbox, the commands are the container's children.
  const isSandboxed = children.some(({ argv }) => /^(docker|podman)$/.test(posix.basename(argv[0] ?? '')));
  if (type === 'shell' && isAlone && !isSandboxed) return asking('its command has not started', false);
  return asking('a call that can need approval has stayed open, and it has no pane', true);
}
