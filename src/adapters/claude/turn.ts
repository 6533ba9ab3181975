import type { SessionEvent, TurnPhase } from '../../session/events.ts';
import type { ClaudeState } from './state.ts';

/** For the turns that no prompt opens: a notification's, a hook's, a subagent's. */
export function ensureTurn(state: ClaudeState): SessionEvent[] {
  if (state.inTurn) return [];
  state.inTurn = true;
  return [{ kind: 'turn', phase: 'started' }];
}

export function endTurn(state: ClaudeState, phase: Exclude<TurnPhase, 'started'>, error?: string): SessionEvent {
  state.inTurn = false;
  return { kind: 'turn', phase, error };
}
