import { setTimeout as sleep } from 'node:timers/promises';
import { printSession } from '../../../components/print-session.tsx';
import { Reviews } from '../../features/review/reviews.ts';
import type { SessionState } from '../../session/state.ts';
import { findSession } from '../../fleet/find.ts';
import { wantsColour } from '../../view/paint.ts';
import { findRow } from '../../view/rows.ts';
import type { Context } from '../context.ts';
import { reportOutages } from '../warnings.ts';
import { onlySession } from '../only-session.ts';
import { stillFrame } from '../still-frame.ts';
import { summariseOnce } from '../summaries.ts';

/** The rest of a session's details must not wait on a huge checkout. */
const MAX_REVIEW_MS = 5000;

export async function show(context: Context, [id = '']: string[]): Promise<number> {
  const options = await context.fleetOptions();
  const { fleet } = await findSession(options, id);
  const { env, settings } = context;
  const reviews = new Reviews({ ...settings.review, hosts: options.hosts, terminal: { env, write() {} } }, fleet);
  let state: SessionState;
  try {
    state = onlySession(context, fleet.state(), id);
    const isLate = !settings.demo && (await Promise.race([reviews.load(state), sleep(MAX_REVIEW_MS, true)]));
    if (isLate && !reviews.of(state)) context.warn("git is slow in its checkout, so the changes are the transcript's");
  } finally {
    fleet.close();
  }
  const frame = {
    ...stillFrame(context, options, fleet, await summariseOnce(context, options, [state])),
    reviewOf: reviews.of,
  };
  const row = findRow(frame.rows, state.key)?.row;
  // In a pipe, a command stays on one line, to be searched for or run.
  const wraps = Boolean(context.stdout.isTTY || context.env.COLUMNS);
  if (row) await context.print(printSession(row, frame, { colour: wantsColour(context), wraps }));
  return reportOutages(context, fleet.state().hosts);
}
