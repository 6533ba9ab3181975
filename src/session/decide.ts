import type { Presence, Signal } from './presence.ts';
import { askingCall, currentCalls, requestFor, runningCall } from './request.ts';
import type { OpenCall, Session } from './session.ts';
import type { Verdict } from './verdict.ts';

export interface Evidence {
  session: Readonly<Session>;
  presence: Presence;
  subagents: readonly Verdict[];
  lastActivity: number;
  /** Why the transcript cannot be read. */
  unreadable?: string;
}

/** For a session whose process cannot be seen: the silence, in ms, that puts an open call in doubt, and that ends it. */
export interface SilenceTimeouts {
  doubtAfter: number;
  doneAfter: number;
}

export const DEFAULT_TIMEOUTS: SilenceTimeouts = { doubtAfter: 12_000, doneAfter: 30 * 60_000 };

/** A session writes nothing while it waits, so its silence does not show that it has ended. A wait is kept overnight. */
const MAX_UNSEEN_WAIT_MS = 12 * 3_600_000;

/** The only place that names a state. Pure: no I/O and no clock of its own. */
export function decideState(evidence: Evidence, now: number, timeouts = DEFAULT_TIMEOUTS): Verdict {
  const { presence, unreadable, lastActivity } = evidence;
  if (unreadable) return verdict('error', 'its transcript cannot be read', { since: lastActivity, error: unreadable });
  if (presence.holder === 'nobody') return afterExit(evidence);
  const own = presence.holder === 'unknown' ? whileUnseen(evidence, now, timeouts) : whileHeld(evidence);
  return withSubagentStates(presence.isPending ? { ...own, certain: false } : own, evidence);
}

/** A person who quit a terminal has seen its error. A script's error has been shown to nobody, so it stays one. */
function afterExit(evidence: Evidence): Verdict {
  const { session, presence, lastActivity } = evidence;
  if (session.meta.headless && session.turn?.phase === 'failed') return atRest(evidence, presence.because);
  return verdict('done', presence.because, { since: lastActivity, error: session.turn?.error });
}

function whileHeld(evidence: Evidence): Verdict {
  const { session, presence } = evidence;
  const { because, signal, heldSince = 0 } = presence;
  if (signal && stillHolds(signal, session)) return fromSignal(evidence, signal);
  if (session.turn?.phase !== 'started') return atRest(evidence, `${because}, and no turn is under way`);
  if ((session.turn.activeAt ?? Infinity) < heldSince)
    return atRest(evidence, `${because}, and its open turn died with an earlier process`);

  const asking = currentCalls(session).find(isExplicitRequest);
  if (asking) return waitingOn(asking, session, `${because}, and its transcript ends in an unanswered request`);
  const running = runningCall(session)?.action;
  return verdict('active', `${because}, and its transcript has a turn under way`, { since: session.turn.at, running });
}

/** With no process to check, the transcript is believed as if one held it, and doubted more the longer it is silent. */
function whileUnseen(evidence: Evidence, now: number, { doubtAfter, doneAfter }: SilenceTimeouts): Verdict {
  const { session, presence, lastActivity } = evidence;
  const { because, signal } = presence;
  const silence = now - Math.max(lastActivity, signal?.at ?? 0);
  const ifAlive = whileHeld(evidence);
  if (ifAlive.state === 'error') return ifAlive;
  if (silence > doneAfter) {
    if (ifAlive.state === 'waiting' && silence < MAX_UNSEEN_WAIT_MS) return { ...ifAlive, certain: false };
    return verdict('done', `${because}, and its transcript has long been silent`, { since: lastActivity });
  }
  if (ifAlive.state !== 'active' || session.meta.headless || (signal && stillHolds(signal, session))) return ifAlive;

  const doubted = currentCalls(session).find(
    ({ asks, stage }) => !stage && (asks === 'likely' || (asks === 'possibly' && silence > doubtAfter)),
  );
  if (!doubted) return ifAlive;
  return { ...waitingOn(doubted, session, `${because}, and a call that can need approval is open`), certain: false };
}

/** A signal is out of date once a turn has opened or closed after it, or the call that it asks about has its result. */
function stillHolds(signal: Signal, session: Readonly<Session>): boolean {
  if ((session.turn?.at ?? 0) > (signal.at ?? Infinity)) return false;
  if (signal.activity !== 'blocked' || signal.callId === undefined) return true;
  return session.openCalls.some(({ id }) => id === signal.callId);
}

function fromSignal(evidence: Evidence, signal: Signal): Verdict {
  const { session, lastActivity } = evidence;
  const { because, at } = signal;
  const certain = !signal.doubtful;
  switch (signal.activity) {
    case 'blocked': {
      const call = askingCall(session, signal);
      const request = requestFor(session, call, signal);
      return verdict('waiting', because, { certain, since: at ?? call?.at ?? lastActivity, request });
    }
    case 'working': {
      const running = signal.thinking ? undefined : (signal.action ?? runningCall(session, signal.callId)?.action);
      return verdict('active', because, { certain, since: at ?? session.turn?.at, running });
    }
    case 'failed': {
      const error = signal.message ?? session.turn?.error ?? 'the turn failed';
      return verdict('error', because, { certain, since: at ?? lastActivity, error });
    }
    case 'resting':
      return { ...atRest(evidence, because), certain };
  }
}

function atRest({ session: { turn, meta }, presence: { holder }, lastActivity }: Evidence, because: string): Verdict {
  const since = turn && turn.phase !== 'started' ? (turn.at ?? lastActivity) : lastActivity;
  if (turn?.phase === 'failed')
    return verdict('error', `${because}; its last turn failed`, { since, error: turn.error });
  const hasTerminal = holder === 'unknown' ? !meta.headless && meta.parent === undefined : holder === 'terminal';
  return verdict(hasTerminal ? 'idle' : 'done', because, { since });
}

/** The list shows only parents, so a parent waits while a subagent waits, and is active while one works. */
function withSubagentStates(own: Verdict, { subagents, presence: { signal } }: Evidence): Verdict {
  const waiting = subagents.filter(({ state }) => state === 'waiting');
  const asking = waiting.find(({ certain }) => certain) ?? waiting[0];
  // A signal with no call says only that something in the process asks. A waiting subagent then says what.
  const namesItsOwnRequest = own.state === 'waiting' && (!signal || signal.callId !== undefined);
  if (asking && !namesItsOwnRequest) {
    return { ...fromSubagent(asking, 'waits'), certain: asking.certain || (own.state === 'waiting' && own.certain) };
  }
  const working = subagents.find(({ state }) => state === 'active');
  if (!working) return own;
  if (own.state === 'idle' || own.state === 'done') return fromSubagent(working, 'is at work');
  const onlyDelegates = own.state === 'active' && (!own.running || own.running.type === 'delegate');
  return onlyDelegates ? { ...own, running: working.running ?? own.running } : own;
}

function fromSubagent(child: Verdict, what: string): Verdict {
  if (child.evidence.startsWith('A subagent')) return child;
  return {
    ...child,
    evidence: `A subagent ${what}: ${child.evidence.charAt(0).toLowerCase()}${child.evidence.slice(1)}`,
  };
}

export function isExplicitRequest({ stage, action }: OpenCall): boolean {
  return stage === 'asked' || action.type === 'question' || (action.type === 'proposal' && stage !== 'started');
}

function waitingOn(call: OpenCall, session: Readonly<Session>, because: string): Verdict {
  return verdict('waiting', because, { since: call.at, request: requestFor(session, call) });
}

function verdict(state: Verdict['state'], because: string, more: Partial<Verdict>): Verdict {
  return { state, certain: true, evidence: `${because.charAt(0).toUpperCase()}${because.slice(1)}.`, ...more };
}
