import { printSession } from '../../../components/print-session.tsx';
import { findSession } from '../../fleet/find.ts';
import { wantsColour } from '../../view/paint.ts';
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
  // In a pipe, a command stays on one line, to be searched for or run.
  const wraps = Boolean(context.stdout.isTTY || context.env.COLUMNS);
  if (row) await context.print(printSession(row, frame, { colour: wantsColour(context), wraps }));
  return reportOutages(context, fleet.state().hosts);
}
