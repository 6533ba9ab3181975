// How long a session waited for its user, as far as its transcript shows: from a question, a plan or a logged approval
// prompt to its answer. Claude Code and Codex do not log their approval prompts, so those waits cannot be known.
import type { SessionEvent } from './events.ts';

const MAX_OPEN_REQUESTS = 32;

/** Plain data. Requests that overlap make one wait. */
export interface OpenWait {
  since: number;
  callIds: string[];
  /** What was asked first, for those who want to show it. */
  subject?: string;
}

export interface Wait {
  from: number;
  to: number;
}

/** The id of the call that this event makes wait for the user, if it does. */
export function askedCallId(event: SessionEvent): string | undefined {
  if (event.kind === 'approval') return event.phase === 'asked' ? event.id : undefined;
  return event.kind === 'call' && (event.action.type === 'question' || event.action.type === 'proposal')
    ? event.id
    : undefined;
}

/** Updates `holder.openWait`, and returns the wait that this event ends, if it ends one. */
export function trackWait(holder: { openWait?: OpenWait }, event: SessionEvent): Wait | undefined {
  const { at } = event;
  const asked = askedCallId(event);
  if (asked !== undefined) {
    if (at === undefined) return undefined;
    const { since = at, callIds = [] } = holder.openWait ?? {};
    holder.openWait = { ...holder.openWait, since, callIds: [...callIds, asked].slice(-MAX_OPEN_REQUESTS) };
    return undefined;
  }
  const open = holder.openWait;
  if (!open) return undefined;
  // A new turn with no answer before it means that the agent was closed meanwhile, and for how long is unknown.
  const wasAbandoned = event.kind === 'turn' && event.phase === 'started';
  const isAnswer = event.kind === 'approval' || event.kind === 'result';
  if (!isAnswer && event.kind !== 'turn') return undefined;
  const callIds = isAnswer ? open.callIds.filter((id) => id !== event.id) : [];
  holder.openWait = callIds.length > 0 ? { ...open, callIds } : undefined;
  return holder.openWait || wasAbandoned || at === undefined || at <= open.since
    ? undefined
    : { from: open.since, to: at };
}
