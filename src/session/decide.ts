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
export interface Patience {
  doubtAfter: number;
  doneAfter: number;
}

export const USUAL_PATIENCE: Patience = { doubtAfter: 12_000, doneAfter: 30 * 60_000 };

/** The only place that names a state. Pure: no I/O and no clock of its own. */
export function decideState(evidence: Evidence, now: number, patience = USUAL_PATIENCE): Verdict {
  const { presence, subagents, unreadable, lastActivity } = evidence;
  if (unreadable) return verdict('error', 'its transcript cannot be read', { since: lastActivity, error: unreadable });
  if (presence.holder === 'nobody') return afterExit(evidence);

  const own = decideAlone(evidence, now, patience);
  const waiting = subagents.filter(({ state }) => state === 'waiting');
  const asking = waiting.find(({ certain }) => certain) ?? waiting[0];
  const asksItself =
    own.state === 'waiting' &&
    (presence.signal?.callId !== undefined || !presence.signal || (own.certain && !asking?.certain));
  if (asking && !asksItself) return fromSubagent(asking, 'waits');
  const working = subagents.find(({ state }) => state === 'active');
  if (working && (own.state === 'idle' || own.state === 'done')) return fromSubagent(working, 'is at work');
  if (working?.running && own.state === 'active' && (own.running?.type ?? 'delegate') === 'delegate')
    return { ...own, running: working.running };
  return own;
}

function decideAlone(evidence: Evidence, now: number, patience: Patience): Verdict {
  const { session, presence } = evidence;
  if (presence.signal && stillHolds(presence.signal, session)) return fromSignal(evidence, presence.signal);
  if (presence.holder === 'unknown') return byTheClock(evidence, now - evidence.lastActivity, patience);
  const { turn } = session;
  if (turn?.phase !== 'started') return atRest(evidence, `${presence.because}, and no turn is under way`);
  if ((turn.activeAt ?? Infinity) < (presence.heldSince ?? 0))
    return atRest(evidence, `${presence.because}, and its open turn died with an earlier process`);
  return inOpenTurn(session, presence.because);
}

/** Newer evidence beats older. */
function stillHolds(signal: Signal, session: Readonly<Session>): boolean {
  if ((session.turn?.at ?? 0) > (signal.at ?? Infinity)) return false;
  if (signal.activity !== 'blocked' || signal.callId === undefined) return true;
  return session.openCalls.some(({ id }) => id === signal.callId);
}

function fromSignal(evidence: Evidence, signal: Signal): Verdict {
  const { session } = evidence;
  const { because, at } = signal;
  const certain = !signal.doubtful;
  switch (signal.activity) {
    case 'blocked': {
      const call = askingCall(session, signal);
      const since = at ?? call?.at ?? evidence.lastActivity;
      return verdict('waiting', because, { certain, since, request: requestFor(session, call, signal) });
    }
    case 'working': {
      const running = signal.action ?? runningCall(session, signal.callId)?.action;
      return verdict('active', because, { certain, since: at ?? session.turn?.at, running });
    }
    case 'failed': {
      const error = signal.message ?? session.turn?.error ?? 'the turn failed';
      return verdict('error', because, { certain, since: at ?? evidence.lastActivity, error });
    }
    case 'resting':
      return { ...atRest(evidence, because), certain };
  }
}

function inOpenTurn(session: Readonly<Session>, because: string): Verdict {
  const asking = currentCalls(session).find(asksOutright);
  if (asking)
    return verdict('waiting', `${because}, and its transcript ends in an unanswered request`, {
      since: asking.at,
      request: requestFor(session, asking),
    });
  const running = runningCall(session)?.action;
  return verdict('active', `${because}, and its transcript has a turn under way`, { since: session.turn?.at, running });
}

function asksOutright({ stage, action }: OpenCall): boolean {
  return stage === 'asked' || action.type === 'question' || (action.type === 'proposal' && stage !== 'started');
}

function atRest({ session: { turn }, presence, lastActivity }: Evidence, because: string): Verdict {
  const since = turn && turn.phase !== 'started' ? (turn.at ?? lastActivity) : lastActivity;
  if (turn?.phase === 'failed')
    return verdict('error', `${because}; its last turn failed`, { since, error: turn.error });
  return verdict(presence.holder === 'background' ? 'done' : 'idle', because, { since });
}

/** Whoever quit a terminal has seen its error. Nobody has seen a script's. */
function afterExit(evidence: Evidence): Verdict {
  const { session, presence, lastActivity } = evidence;
  if (session.meta.headless && session.turn?.phase === 'failed') return atRest(evidence, presence.because);
  return verdict('done', presence.because, { since: lastActivity, error: session.turn?.error });
}

function byTheClock(evidence: Evidence, silence: number, { doubtAfter, doneAfter }: Patience): Verdict {
  const { session, presence, lastActivity } = evidence;
  const { because } = presence;
  if (session.turn?.phase === 'failed') return atRest(evidence, because);
  if (silence > doneAfter)
    return verdict('done', `${because}, and its transcript has long been silent`, { since: lastActivity });
  if (session.turn?.phase !== 'started') {
    const rest = atRest(evidence, `${because}, and its transcript has no turn under way`);
    return session.meta.headless || session.meta.parent ? { ...rest, state: 'done' } : rest;
  }
  const open = inOpenTurn(session, because);
  const inDoubt = ({ asks, stage }: OpenCall): boolean =>
    !stage && (asks === 'likely' || (asks === 'possibly' && silence > doubtAfter));
  const doubted = open.state === 'active' && !session.meta.headless ? currentCalls(session).find(inDoubt) : undefined;
  if (!doubted) return open;
  return verdict('waiting', `${because}, and a call that can need approval has stayed open`, {
    certain: false,
    since: doubted.at,
    request: requestFor(session, doubted),
  });
}

function fromSubagent(child: Verdict, what: string): Verdict {
  const clause = child.evidence.charAt(0).toLowerCase() + child.evidence.slice(1);
  return { ...child, evidence: clause.startsWith('a subagent') ? child.evidence : `A subagent ${what}: ${clause}` };
}

function verdict(state: Verdict['state'], because: string, more: Partial<Verdict>): Verdict {
  return { state, certain: true, evidence: `${because.charAt(0).toUpperCase()}${because.slice(1)}.`, ...more };
}
