import type { Context } from '../context.ts';
import { reportOutages } from '../outages.ts';

export async function json(context: Context): Promise<number> {
  const { loadFleet } = await import('../../fleet/open.ts').catch((error: Error) => Promise.reject(error));
  const { toRows } = await import('../../fleet/row.ts').catch((error: Error) => Promise.reject(error));
  const fleet = await loadFleet(await context.fleetOptions());
  const { sessions, hosts } = fleet.state();
  await context.print(`${JSON.stringify(await toRows(sessions), null, 2)}\n`);
  fleet.close();
  return reportOutages(context, hosts);
}

export const jsonRow = json;
