import { loadFleet } from '../../fleet/open.ts';
import { readState, writeState } from '../../store/state-file.ts';
import { asNumber } from '../../store/json.ts';
import { unnamedRow } from '../../view/rows.ts';
import type { Context } from '../context.ts';
import { reportOutages } from '../warnings.ts';
import { readSeen, readTriage, stateFile } from '../seen.ts';
import { statusLine } from '../status-line.ts';
import { withoutOptimiser } from '../optimiser.ts';

/** A status bar runs this every few seconds. Runs this close together count as one unbroken watch of the fleet. */
const MAX_GAP_MS = 5 * 60_000;

export function status(context: Context): Promise<number> {
  return withoutOptimiser(() => printStatus(context));
}

async function printStatus(context: Context): Promise<number> {
  const seen = readSeen(context, watchingSince(context));
  const options = await context.fleetOptions();
  const fleet = await loadFleet({ ...options, rowsOnly: true });
  const { sessions, hosts } = fleet.state();

  seen.witness(sessions);
  const unseen = sessions.filter((state) => state.presence.pane && seen.isNew(state));
  if (unseen.length > 0) {
    const { openPanes } = await import('../../features/panes/panes.ts');
    const panes = openPanes(options, fleet, { env: context.env, write: () => {} });
    for (const state of unseen) if (await panes.isInView(state)) seen.mark([state]);
  }

  const triage = readTriage(context);
  const rows = sessions.map((state) => unnamedRow(state, seen.isNew(state), triage.of(state)));
  await context.print(`${statusLine(rows, hosts, context.flags.tmux ?? false)}\n`);
  fleet.close();
  return reportOutages(context, hosts);
}

/** When the present series of runs began. It is noted again only now and then, so that most runs write nothing. */
function watchingSince(context: Context): number {
  const file = stateFile(context, 'status.json');
  const now = context.now();
  if (!file) return now;
  const noted = readState(file);
  const gap = now - (asNumber(noted.lastRun) ?? -Infinity);
  const since = gap >= 0 && gap <= MAX_GAP_MS ? (asNumber(noted.since) ?? now) : now;
  if (since === now || gap > MAX_GAP_MS / 5) writeState(file, { since, lastRun: now });
  return since;
}
