import { loadFleet } from '../../fleet/open.ts';
import type { SessionState } from '../../session/state.ts';
import { readState, writeState } from '../../store/state-file.ts';
import { oneLine } from '../../text/clean.ts';
import { openPanes, type UserFocus } from '../../features/panes/panes.ts';
import { asNumber } from '../../store/json.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../failure.ts';
import { reportOutages } from '../warnings.ts';
import { readSeen, stateFile } from '../seen.ts';

/** With no tmux client to say where the user is, a run this soon after the last is a repeat. */
const REPEAT_WITHIN = 60_000;

export async function next(context: Context): Promise<number> {
  const options = await context.fleetOptions();
  const fleet = await loadFleet({ ...options, rowsOnly: true });
  const { sessions, hosts } = fleet.state();
  const seen = readSeen(context);
  const panes = openPanes({ ...options, demo: context.settings.demo }, fleet, { env: context.env, write: () => {} });
  const visitFile = stateFile(context, 'next.json');

  // The fleet lists the longest wait first, and the errors after the waits.
  const live = sessions.filter(({ stale }) => !stale);
  const calling = live.filter(({ verdict: { state } }) => state === 'waiting' || state === 'error');
  const round = [...calling, ...live.filter(seen.isNew)].filter(({ presence }) => presence.pane);
  const place = await placeIn(round, panes, visitFile && lastVisit(visitFile, context.now()));
  const target = round[(place + 1) % round.length] ?? calling[0];
  fleet.close();

  if (!target) {
    await say(context, panes, 'Nothing needs you.');
    return reportOutages(context, hosts);
  }
  const arrival = await panes.goTo(target, (attach) => attach());
  if (arrival.kind === 'arrived') {
    seen.mark([target]);
    if (visitFile) writeState(visitFile, { key: target.key, at: context.now() });
    return reportOutages(context, hosts);
  }
  const resume = arrival.kind === 'resume' ? ` To resume it: ${arrival.command}` : '';
  await say(context, panes, `${oneLine(target.project)} needs you. ${arrival.message}${resume}`);
  return reportOutages(context, hosts) || EXIT.failed;
}

/** Where in the round the user is, or -1. */
async function placeIn(
  round: readonly SessionState[],
  { userTerminal, isAt }: UserFocus,
  lastKey: unknown,
): Promise<number> {
  const [client] = (await userTerminal.tmux?.clients()) ?? [];
  return round.findLastIndex((state) => (client ? isAt(client, state) : state.key === lastKey));
}

function lastVisit(file: string, now: number): unknown {
  const { key, at } = readState(file);
  return now - (asNumber(at) ?? -Infinity) < REPEAT_WITHIN ? key : undefined;
}

/** Run from a tmux key, it has no terminal, and tmux would lay what it prints over the pane. */
async function say(context: Context, { userTerminal: { tmux } }: UserFocus, message: string): Promise<void> {
  if (!tmux || context.stdout.isTTY) return context.print(`${message}\n`);
  context.warn(message);
  await tmux.display(message);
}
