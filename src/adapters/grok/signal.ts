import { posix } from 'node:path';
import type { Signal } from '../../session/presence.ts';
import { currentCalls } from '../../session/request.ts';
import type { OpenCall } from '../../session/session.ts';
import type { FollowedSession, ObserveContext } from '../observation.ts';
import { type EventLog, type LoggedCall, TAKE_BACKS } from './log.ts';
import type { GrokState } from './records/state.ts';
import { type Terminal, whoDecides } from './terminal.ts';

export interface Finding {
  signal?: Signal;
  unsettled?: boolean;
}

/** Every call is logged as a request, and one that needs no approval is granted within a few milliseconds. */
const TIME_TO_GRANT = 300;
/** These are granted like any other call, and then wait for a person. */
const PUTS_QUESTION = /^(ask_user_question|exit_plan_mode)$/;

const TIME_TO_HAND_OVER = 2000;
const HANDING_OVER: Finding = {
  signal: { activity: 'working', because: 'a subagent is starting or reporting' },
  unsettled: true,
};

/** What the event log says of a session that was taken at `heldSince`. */
export async function readSignal(
  scene: ObserveContext,
  followed: FollowedSession<GrokState>,
  log: EventLog,
  heldSince: number,
  terminal: Terminal | undefined,
): Promise<Finding> {
  const { turn } = followed.session;
  // How a turn ended is in the transcript, which may be the first to say so.
  if (!log.isInTurn || log.at < heldSince || (turn?.phase !== 'started' && (turn?.at ?? 0) > log.at))
    return handsOver(scene, followed) ? HANDING_OVER : {};
  const takenBackAt = log.isUnanswered
    ? (await scene.files.fold(`${scene.home}/logs/unified.jsonl`, TAKE_BACKS))?.get(followed.id)
    : undefined;
  if (takenBackAt !== undefined && takenBackAt >= log.at)
    return { signal: { activity: 'resting', because: 'its prompt was taken back', at: takenBackAt } };

  const calls = currentCalls(followed.session).filter(({ id }) => !log.completed.includes(id));
  const asking = log.calls.find(({ isAsking }) => isAsking) ?? log.calls.find(({ tool }) => PUTS_QUESTION.test(tool));
  const running = calls.find(({ at = 0 }) => log.calls.length > 0 && at >= (asking?.startedAt ?? 0));
  const working: Signal = {
    activity: 'working',
    because: 'its event log has a turn under way',
    callId: running?.id,
    thinking: log.calls.length === 0 || undefined,
  };
  if (!asking || !terminal) return { signal: working };

  const waited = scene.now - asking.changedAt;
  if (waited < TIME_TO_GRANT) return { signal: working, unsettled: true };
  const decider = asking.isAsking ? await whoDecides(scene, terminal, waited) : 'person';
  if (decider === 'reviewer') return { signal: working, unsettled: true };
  const what = await describeRequest(scene, followed, asking, calls);
  const doubtful = decider === 'unknown' || undefined;
  return {
    signal: { activity: 'blocked', because: 'its event log ends in an unanswered request', doubtful, ...what },
    unsettled: doubtful,
  };
}

/** A turn can end before its subagent has written anything, and the next begins only after the subagent's has ended. */
function handsOver({ sessions, now }: ObserveContext, { session, state }: FollowedSession<GrokState>): boolean {
  return state.atWork.some((child) => {
    const { turn, lastEventAt = 0 } = sessions.find(({ id }) => id === child)?.session ?? session;
    return turn?.phase === 'completed' && now - lastEventAt < TIME_TO_HAND_OVER;
  });
}

async function describeRequest(
  scene: ObserveContext,
  { file }: FollowedSession,
  asking: LoggedCall,
  calls: readonly OpenCall[],
): Promise<Pick<Signal, 'callId' | 'action'>> {
  const fits = ({ action, at = 0 }: OpenCall): boolean =>
    at >= asking.startedAt && (asking.isAsking || action.type === 'question' || action.type === 'proposal');
  const call = calls.findLast(fits);
  if (!call) return { action: { type: 'other', name: asking.tool, input: undefined } };
  const plan =
    call.action.type === 'proposal' ? await scene.files.text(`${posix.dirname(file.path)}/plan.md`) : undefined;
  return plan ? { callId: call.id, action: { type: 'proposal', text: plan } } : { callId: call.id };
}
