import type { Signal } from '../../session/presence.ts';
import type { Asker } from './asking.ts';
import type { StatusFile } from './status.ts';

/** A signal, and the session that it is about where that is a subagent. */
export type Report = Signal & { askerId?: string };

const ABOUT_A_CALL = /^(permission prompt|input needed|approve .*)$/;

export function reportOfStatus(
  { status, waitingFor, changedAt: at }: StatusFile,
  askers: readonly Asker[],
): Report | undefined {
  if (status === 'busy') return { activity: 'working', because: 'its status file says that it is busy', at };
  if (status === 'idle' || status === 'shell')
    return { activity: 'resting', because: 'its status file says that no turn is running' };
  if (status !== 'waiting') return undefined;
  if (waitingFor === 'dialog open')
    return { activity: 'resting', because: 'its status file says that a menu is open between turns' };

  const blocked: Signal = { activity: 'blocked', because: 'its status file says that it is waiting', at };
  if (waitingFor !== undefined && !ABOUT_A_CALL.test(waitingFor)) return { ...blocked, message: waitingFor };
  const isQuestion = waitingFor === 'input needed';
  const asker =
    askers.find(({ call }) => (call.action.type === 'question') === isQuestion) ?? (isQuestion ? undefined : askers[0]);
  return asker ? about(asker, blocked) : { ...blocked, message: waitingFor };
}

export function about({ sessionId, call }: Asker, signal: Signal): Report {
  return { ...signal, callId: call.id, askerId: sessionId };
}
