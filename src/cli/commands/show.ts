import { findSession } from '../../fleet/find.ts';
import { printDrillIn } from '../../view/detail/drill-in.ts';
import { printed, wantsColour } from '../../view/paint.ts';
import { findRow } from '../../view/rows.ts';
import type { Context } from '../context.ts';
import { reportOutages } from '../warnings.ts';
import { onlySession } from '../only-session.ts';
import { stillFrame } from '../still-frame.ts';
import { summariseOnce } from '../summaries.ts';

export async function show(context: Context, [id = '']: string[]): Promise<number> {
  const options = await context.fleetOptions();
  const { fleet } = await findSession(options, id);
  fleet.close();
  const state = onlySession(context, fleet.state(), id);
  const frame = stillFrame(context, options, fleet, await summariseOnce(context, options, [state]));
  const row = findRow(frame.rows, state.key)?.row;
  const { columns } = frame.size;
  // In a pipe, a command stays on one line, to be searched for or run.
  const limit = context.stdout.isTTY || context.env.COLUMNS ? columns : Infinity;
  const lines = row ? printDrillIn(row, frame, columns, limit) : [];
  await context.print(printed(lines, wantsColour(context)));
  return reportOutages(context, fleet.state().hosts);
}
