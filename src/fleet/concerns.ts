import { isDeepStrictEqual } from 'node:util';
import { type ConcernContext, decideConcerns, nextConcernChange } from '../session/concerns.ts';
import { labeller, labelText } from '../session/labels.ts';
import type { Concern, SessionState } from '../session/state.ts';
import { chunked, chunkedFilter } from '../text/chunks.ts';

/** Gives one host's sessions their concerns. It comes after the states are built, since an overlap takes two sessions. */
export class ConcernTracker {
  /** When time alone could next change a concern. */
  nextChangeAt = Infinity;
  /** By the state as it was built, the same with its concerns. */
  readonly #decided = new WeakMap<SessionState, SessionState>();
  /** By key, the open sessions as they were last time. */
  #previous = new Map<string, SessionState>();
  readonly #answeredAt = new Map<string, number>();
  readonly #openAmong = chunkedFilter(({ verdict }: SessionState) => verdict.state !== 'done');
  #context!: ConcernContext;
  /** A closed session's concerns depend on neither the clock nor its neighbours, so they are decided once. */
  readonly #withClosedDecided = chunked((sessions: readonly SessionState[]) =>
    sessions.map((state) =>
      state.verdict.state === 'done' ? (this.#decided.get(state) ?? this.#decide(state)) : state,
    ),
  );

  apply(sessions: readonly SessionState[], now: number, stalledAfterMs: number): SessionState[] {
    const open = this.#openAmong(sessions);
    for (const { key, verdict } of open) {
      if (verdict.state !== 'active') this.#answeredAt.delete(key);
      else if (this.#previous.get(key)?.verdict.state === 'waiting') this.#answeredAt.set(key, now);
    }
    const labelOf = (state: SessionState): string => labelText(labeller(sessions)(state));
    const context = (this.#context = { now, stalledAfterMs, open, labelOf, answeredAt: this.#answeredAt });
    const states = [...this.#withClosedDecided(sessions)];
    let at = 0;
    for (const state of open) states[(at = sessions.indexOf(state, at))] = this.#decide(state);
    this.#previous = new Map(open.map((state) => [state.key, this.#decided.get(state) ?? state]));
    this.nextChangeAt = open.reduce((soonest, state) => Math.min(soonest, nextConcernChange(state, context)), Infinity);
    return states;
  }

  #decide(state: SessionState): SessionState {
    const earlier = this.#previous.get(state.key)?.concerns ?? [];
    const concerns = decideConcerns(state, this.#context).map((concern) => withFirstTime(concern, earlier));
    const current = this.#decided.get(state) ?? state;
    const after = isDeepStrictEqual(concerns, current.concerns) ? current : { ...state, concerns };
    this.#decided.set(state, after);
    return after;
  }
}

/** Each further edit or request renews these two. They keep their first time, so that they are announced only once. */
function withFirstTime(concern: Concern, earlier: readonly Concern[]): Concern {
  const isRenewed = concern.kind === 'overlap' || concern.kind === 'context';
  const first = isRenewed ? earlier.find(({ kind }) => kind === concern.kind) : undefined;
  return first ? { ...concern, since: first.since } : concern;
}
