import type { Fleet } from '../fleet/fleet.ts';
import type { FleetOptions } from '../fleet/options.ts';
import type { Summaries } from '../features/summary/summaries.ts';
import { Clock } from '../view/clock.ts';
import { MIN_COLUMNS, type Frame } from '../view/frame.ts';
import { listRows } from '../view/rows.ts';
import { clamp } from '../view/window.ts';
import type { Context } from './context.ts';
import { readSeen, readTriage } from './seen.ts';

const PIPED_WIDTH = 160;
const MAX_WIDTH = 1000;

/** What the view draws from, for a command that prints once and exits. */
export function stillFrame(
  context: Context,
  { since, adapters }: FleetOptions,
  fleet: Fleet,
  summaries: Summaries | undefined,
): Frame {
  const { stdout, env, settings, now } = context;
  const columns = (stdout.isTTY && stdout.columns) || Math.floor(Number(env.COLUMNS)) || PIPED_WIDTH;
  return {
    fleet: fleet.state(),
    rows: listRows(fleet.state().sessions, readSeen(context).isNew, { of: readTriage(context).of }),
    size: { columns: clamp(columns, MIN_COLUMNS, MAX_WIDTH), rows: Infinity },
    clock: new Clock(now()),
    since,
    demo: settings.demo,
    homeVariables: adapters.map(({ homeVariable }) => homeVariable),
    summaryOf: (state) => summaries?.of(state),
  };
}
