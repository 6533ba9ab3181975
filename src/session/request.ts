// Which of a session's open calls a verdict is about.
import type { Action } from './events.ts';
import type { Signal } from './presence.ts';
import type { OpenCall, Session } from './session.ts';
import type { Request } from './verdict.ts';

/** The open calls of the turn under way. */
export function currentCalls({ turn, openCalls }: Readonly<Session>): OpenCall[] {
  return turn?.phase === 'started' ? openCalls.filter((call) => call.turn === turn.number) : [];
}

export function askingCall(session: Readonly<Session>, signal: Signal): OpenCall | undefined {
  if (signal.callId !== undefined) return session.openCalls.find(({ id }) => id === signal.callId);
  if (signal.action ?? signal.message) return undefined;
  const calls = currentCalls(session);
  const unstarted = calls.filter(({ stage }) => stage !== 'started');
  return (
    calls.find(({ stage }) => stage === 'asked') ?? unstarted.find(({ asks }) => asks === 'likely') ?? unstarted[0]
  );
}

export function runningCall(session: Readonly<Session>, id?: string): OpenCall | undefined {
  const calls = currentCalls(session);
  return (
    session.openCalls.find((call) => call.id === id) ?? calls.findLast(({ stage }) => stage === 'started') ?? calls[0]
  );
}

export function requestFor(session: Readonly<Session>, call: OpenCall | undefined, signal?: Signal): Request {
  const action = signal?.action ?? call?.action;
  const reason = call?.reason ?? signal?.message;
  const id = call?.id ?? `${session.entryCount}:${reason ?? ''}`;
  return { kind: kindOfRequest(action), id, action, reason };
}

export function kindOfRequest(action: Action | undefined): Request['kind'] {
  return action?.type === 'proposal' ? 'plan' : !action || action.type === 'question' ? 'answer' : 'approve';
}
