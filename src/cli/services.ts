import type { Fleet } from '../fleet/fleet.ts';
import type { FleetOptions } from '../fleet/options.ts';
import type { Seen } from '../features/seen/seen.ts';
import type { Summaries } from '../features/summary/summaries.ts';
import { openPanes, type Panes, type UserFocus } from '../features/panes/panes.ts';
import type { Triage } from '../features/triage/triage.ts';
import { onlyChanged } from '../session/state.ts';
import type { Context } from './context.ts';
import { readSeen, readTriage } from './seen.ts';
import { openSummariser } from './summaries.ts';

/** What goes on beside a fleet that is being watched. */
export interface FleetServices {
  seen: Seen;
  triage: Triage;
  panes: Panes & UserFocus;
  /** Absent while summaries are off. */
  summaries?: Summaries;
  close: () => void;
}

/** Also raises the notices, if they are on. `onNotice` hears of each as a line of text. */
export async function openServices(
  context: Context,
  options: FleetOptions,
  fleet: Fleet,
  onNotice?: (line: string) => void,
): Promise<FleetServices> {
  const { env, stdout, stderr, settings, flags } = context;
  const screen = [stdout, stderr].find(({ isTTY }) => isTTY);
  const terminal = {
    env,
    stopReading: (): void => void context.stdin.pause(),
    write: (text: string): void => void screen?.write(text),
  };
  const panes = openPanes({ ...options, demo: settings.demo }, fleet, terminal);
  const seen = readSeen(context, context.now());
  const triage = readTriage(context);
  const summaries = await openSummariser(context, options);

  const changed = onlyChanged();
  function keepUp(): void {
    const { sessions } = fleet.state();
    seen.witness(changed(sessions));
    summaries?.offer(sessions);
  }

  const stops = [fleet.subscribe(keepUp)];
  keepUp();
  // A popup comes and goes beside whatever raises the notices, and the demo alarms nobody unless a flag says so.
  if (settings.notify && !flags.popup && (!settings.demo || flags.notify)) {
    const { startNotices } = await import('./notices.ts');
    stops.push(startNotices(context, { fleet, panes, triage, summaries, onNotice }));
  }
  return { seen, triage, panes, summaries, close: () => stops.forEach((stop) => stop()) };
}
