import type { Signal } from '../../session/presence.ts';
import type { OpenCall } from '../../session/session.ts';

/** What a process is found to be doing, whichever of its sessions that concerns. */
export interface Finding {
  signal?: Signal;
  unsettled?: boolean;
}

/** The first call that could be asking. */
export function likeliest(calls: readonly OpenCall[]): OpenCall | undefined {
  return calls.find((call) => call.asks !== undefined || putsQuestion(call));
}

export function putsQuestion({ action }: OpenCall): boolean {
  return action.type === 'question' || action.type === 'proposal';
}

export function working(because: string): Finding {
  return { signal: { activity: 'working', because }, unsettled: true };
}

export function blocked(because: string, what: Partial<Signal>): Finding {
  return { signal: { activity: 'blocked', because, ...what }, unsettled: true };
}
