import type { SessionState } from '../session/state.ts';
import { isOpen } from './observer.ts';

/**
 * Each session once. A second account's home may share the first one's history by a link or a copy, and a
 * file may be copied under another name. Two with one id that began at different times are not the same session: some
 * vendors' ids are only a date and a count.
 */
export function withoutDuplicates(states: readonly SessionState[], isBetter = knowsMore): readonly SessionState[] {
  if (new Set(states.map(({ id }) => id)).size === states.length) return states;
  const kept: SessionState[] = [];
  const placesById = new Map<string, number[]>();
  for (const state of states) {
    const places = placesById.get(state.id);
    const place = places?.find((at) => isSameSession(kept[at]!, state));
    if (place === undefined) placesById.set(state.id, [...(places ?? []), kept.push(state) - 1]);
    else if (isBetter(state, kept[place]!)) kept[place] = state;
  }
  return kept;
}

function isSameSession(one: SessionState, other: SessionState): boolean {
  const [start, otherStart] = [one.session.startedAt, other.session.startedAt];
  return one.vendor === other.vendor && (start === undefined || otherStart === undefined || start === otherStart);
}

/** Only the home that the agent runs with has its status, and a copy may stop short. */
function knowsMore(one: SessionState, other: SessionState): boolean {
  const order =
    Number(isOpen(one)) - Number(isOpen(other)) ||
    (one.session.lastEventAt ?? 0) - (other.session.lastEventAt ?? 0) ||
    one.session.entryCount - other.session.entryCount;
  return order === 0 ? one.home === other.home && one.key < other.key : order > 0;
}
