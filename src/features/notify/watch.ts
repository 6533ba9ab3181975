import type { Fleet } from '../../fleet/fleet.ts';
import type { SessionState } from '../../session/state.ts';
import { News } from './news.ts';
import { type Occasion, occasionOf, SETTLE_MS } from './occasion.ts';

/** Calls `tell` once for each new request, error, concern or finish, until the function that it returns is called. */
export function watchOccasions(
  fleet: Pick<Fleet, 'state' | 'subscribe'>,
  now: () => number,
  tell: (state: SessionState, occasion: Occasion) => void,
): () => void {
  const news = new News();
  const settling = new Map<string, { state: SessionState; id: string; timer: NodeJS.Timeout }>();

  function drop(key: string): void {
    clearTimeout(settling.get(key)?.timer);
    settling.delete(key);
  }

  function hold(state: SessionState, occasion: Occasion): void {
    const held = { state, id: occasion.id, timer: setTimeout(release, SETTLE_MS) };
    function release(): void {
      drop(state.key);
      news.dismiss(held.state);
      tell(held.state, occasion);
    }
    settling.set(state.key, held);
  }

  function look(): void {
    const current = new Map(news.sift(fleet.state(), now()).map((state) => [state.key, state]));
    for (const [key, held] of settling) {
      const state = current.get(key);
      if (state && occasionOf(state)?.id === held.id) held.state = state;
      else drop(key);
    }
    for (const [key, state] of current) {
      const occasion = occasionOf(state);
      if (occasion && !settling.has(key)) hold(state, occasion);
    }
  }

  look();
  const unsubscribe = fleet.subscribe(look);
  return () => {
    unsubscribe();
    for (const key of settling.keys()) drop(key);
  };
}
