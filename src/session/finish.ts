import type { SessionState } from './state.ts';

/** When the latest turn came to a good end, on its host's clock; `undefined` unless the session now rests after one. */
export function finishedAt({ verdict: { state }, session: { turn } }: SessionState): number | undefined {
  return (state === 'idle' || state === 'done') && turn?.phase === 'completed' ? turn.at : undefined;
}
