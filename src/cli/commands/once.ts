import { loadFleet } from '../../fleet/open.ts';
import { printed, wantsColour } from '../../view/paint.ts';
import { printTable } from '../../view/plain-table.ts';
import type { Context } from '../context.ts';
import { reportOutages } from '../warnings.ts';
import { stillFrame } from '../still-frame.ts';
import { summariseOnce } from '../summaries.ts';

export async function once(context: Context): Promise<number> {
  const options = await context.fleetOptions();
  const fleet = await loadFleet(options);
  fleet.close();
  const { sessions, hosts } = fleet.state();
  const frame = stillFrame(context, options, fleet, await summariseOnce(context, options, sessions));
  await context.print(printed(printTable(frame), wantsColour(context)));
  return reportOutages(context, hosts);
}
