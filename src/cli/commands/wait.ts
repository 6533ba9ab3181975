import { setTimeout as sleep } from 'node:timers/promises';
import { matchSessions, untilRead } from '../../fleet/find.ts';
import type { Fleet } from '../../fleet/fleet.ts';
import { watchFleet } from '../../fleet/open.ts';
import { toRow } from '../../session/row.ts';
import { type SessionState, findByKey } from '../../session/state.ts';
import { nextChange } from '../../fleet/next-change.ts';
import { SETTLE_MS } from '../../features/notify/occasion.ts';
import type { Context } from '../context.ts';
import { EXIT, Failure } from '../failure.ts';
import { warnOfOutages } from '../warnings.ts';
import { onlySession } from '../only-session.ts';

export async function wait(context: Context, [id = '']: string[]): Promise<number> {
  const { timeout, json } = context.flags;
  const fleet = watchFleet({ ...(await context.fleetOptions()), pinned: id || undefined });
  const timeUp = timeout === undefined ? [] : [sleep(timeout).then(() => alreadyWaiting(fleet, id))];
  try {
    const state = await Promise.race([untilInactive(context, fleet, id), ...timeUp]);
    if (!state) throw new Failure(`timed out while waiting for ${id}`, EXIT.timedOut);
    const row = toRow(state);
    // It may stand on a transcript that could be read only in part.
    if (row.warning && !json) context.warn(row.warning);
    await context.print(`${json ? JSON.stringify(row, null, 2) : `${row.certain ? '' : 'Maybe: '}${row.summary}`}\n`);
    if (row.state === 'waiting') return EXIT.waiting;
    const hasCrashed = row.concerns.some(({ kind }) => kind === 'crashed');
    return row.state === 'error' || row.error !== null || hasCrashed ? EXIT.error : EXIT.ok;
  } finally {
    fleet.close();
  }
}

/** The time can run out while a slow agent is still listing its requests, which is after its wait has been seen. */
function alreadyWaiting(fleet: Fleet, id: string): SessionState | undefined {
  const [state, other] = matchSessions(fleet.state().sessions, id);
  return !other && state?.verdict.state === 'waiting' && !state.stale ? state : undefined;
}

async function untilInactive(context: Context, fleet: Fleet, id: string): Promise<SessionState> {
  await untilRead(fleet, id);
  const { key, host } = onlySession(context, fleet.state(), id);
  warnOfOutages(context, fleet);

  function inactiveState(): SessionState | undefined {
    const { sessions, hosts } = fleet.state();
    const state = findByKey(sessions, key);
    const outage = hosts.find(({ name }) => name === host)?.outage;
    if (outage && outage.nextTryAt === undefined) throw new Failure(`${host} will not be tried again`, EXIT.hostDown);
    if (!state) throw new Failure(`session ${id} is no longer there`);
    return state.complete && !state.stale && state.verdict.state !== 'active' ? state : undefined;
  }

  let state = inactiveState();
  while (!state) {
    while (!inactiveState()) await nextChange(fleet);
    await sleep(SETTLE_MS);
    // A request's id comes from its agent, a moment after the wait itself shows.
    if (context.flags.json) await fleet.shown(host);
    state = inactiveState();
  }
  return state;
}
