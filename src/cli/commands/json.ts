import { findSession } from '../../fleet/find.ts';
import { loadFleet } from '../../fleet/open.ts';
import type { Context } from '../context.ts';
import { reportOutages } from '../warnings.ts';
import { rowOf, summariseOnce } from '../summaries.ts';
import { onlySession } from '../only-session.ts';
import { withoutOptimiser } from '../optimiser.ts';

export function json(context: Context): Promise<number> {
  return withoutOptimiser(() => printRows(context));
}

async function printRows(context: Context): Promise<number> {
  const options = await context.fleetOptions();
  const fleet = await loadFleet({ ...options, rowsOnly: true });
  fleet.close();
  const { sessions, hosts } = fleet.state();
  const summaries = await summariseOnce(context, options, sessions);
  const rows = sessions.map((state) => rowOf(state, summaries));
  await context.print(`${JSON.stringify(rows, null, 2)}\n`);
  return reportOutages(context, hosts);
}

/** `show ID --json`. */
export async function jsonRow(context: Context, [id = '']: string[]): Promise<number> {
  const options = await context.fleetOptions();
  const { fleet } = await findSession(options, id);
  fleet.close();
  const state = onlySession(context, fleet.state(), id);
  const row = rowOf(state, await summariseOnce(context, options, [state]));
  await context.print(`${JSON.stringify(row, null, 2)}\n`);
  return reportOutages(context, fleet.state().hosts);
}
