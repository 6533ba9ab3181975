import { needsAttention } from '../../session/concerns.ts';
import type { Concern, SessionState } from '../../session/state.ts';
import { finishedAt } from '../../session/finish.ts';

/** Something worth one notice. */
export interface Occasion {
  kind: 'request' | 'error' | 'concern' | 'finish';
  concern?: Concern;
  /** The same for as long as it is the same request, or the end of the same turn. */
  id: string;
  /** On our clock. */
  at: number;
}

/** How long a new state must last to be acted on. An agent's status can run a moment ahead of its transcript. */
export const SETTLE_MS = 600;

export function occasionOf(state: SessionState): Occasion | undefined {
  const { verdict, session, clockOffset } = state;
  if (state.stale) return undefined;
  if (!verdict.certain) return concernOccasion(state);
  const at = verdict.since ?? state.lastActivity;
  if (verdict.state === 'waiting') return { kind: 'request', id: `request ${verdict.request?.id}`, at };
  if (verdict.state === 'error') return { kind: 'error', id: `error ${session.turn?.at}`, at };
  const finish = finishedAt(state);
  const concern = concernOccasion(state);
  if (finish === undefined || (concern && concern.at > finish - clockOffset)) return concern;
  return { kind: 'finish', id: `finish ${finish}`, at: finish - clockOffset };
}

function concernOccasion({ concerns, session }: SessionState): Occasion | undefined {
  const concern = concerns.find(needsAttention);
  // An overlap outlasts turns. The others belong to one, and may arise again in the next.
  const id = `${concern?.kind} ${concern?.kind === 'overlap' ? '' : session.turn?.number}`;
  return concern && { kind: 'concern', concern, id, at: concern.since };
}
