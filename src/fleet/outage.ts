import type { Unreachable } from '../machine/source/source.ts';
import type { Outage } from '../session/state.ts';

const FIRST_WAIT = 1000;
const MAX_WAIT = 30_000;

/** The outage after one more failed try, with the time of the next. */
export function outageAfter({ reason, message, detail }: Unreachable, before: Outage | undefined, now: number): Outage {
  const tries = (before?.tries ?? 0) + 1;
  // Offering a refused key again and again gets a client banned, and a changed host key needs a person.
  const needsPerson = reason === 'key-refused' || reason === 'host-key';
  const nextTryAt = needsPerson ? undefined : now + Math.min(MAX_WAIT, FIRST_WAIT * 2 ** (tries - 1));
  return { reason, message, detail, since: before?.since ?? now, tries, nextTryAt };
}
