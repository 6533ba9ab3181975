import type { SessionEvent, TurnPhase } from '../../session/events.ts';

/** The error of a turn that ended so. The agents record only a code for it. */
export const OUTPUT_LIMIT_ERROR = "the reply was cut off at the model's output limit";

export interface TurnState {
  /** Absent until a record has shown whether a turn is under way. */
  inTurn?: boolean;
}

/** Starts a turn unless one is under way: a notification or a hook can start one with no prompt. */
export function ensureTurn(state: TurnState): SessionEvent[] {
  if (state.inTurn) return [];
  state.inTurn = true;
  return [{ kind: 'turn', phase: 'started' }];
}

export function endTurn(state: TurnState, phase: Exclude<TurnPhase, 'started'>, error?: string): SessionEvent {
  state.inTurn = false;
  return { kind: 'turn', phase, error };
}
