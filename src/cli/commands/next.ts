import { loadFleet } from '../../fleet/open.ts';
import { nextStop, type Round } from '../../features/triage/round.ts';
import { labelText } from '../../session/labels.ts';
import { attentionQueue, listRows } from '../../view/rows.ts';
import { readState, writeState } from '../../store/state-file.ts';
import { oneLine } from '../../text/clean.ts';
import { openPanes, type UserFocus } from '../../features/panes/panes.ts';
import { asNumber, asText } from '../../store/json.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../failure.ts';
import { reportOutages } from '../warnings.ts';
import { readSeen, readTriage, stateFile } from '../seen.ts';

/** A round ends after a pause this long: sooner where no tmux client says that the user is still at the last stop. */
const ROUND_PAUSE_MS = { withClient: 10 * 60_000, without: 60_000 };

export async function next(context: Context): Promise<number> {
  const options = await context.fleetOptions();
  const fleet = await loadFleet({ ...options, rowsOnly: true });
  const { sessions, hosts } = fleet.state();
  const seen = readSeen(context);
  const panes = openPanes({ ...options, demo: context.settings.demo }, fleet, { env: context.env, write: () => {} });
  const triage = readTriage(context);
  const roundFile = stateFile(context, 'next.json');

  const queue = attentionQueue(listRows(sessions, seen.isNew, triage));
  const [client] = (await panes.userTerminal.tmux?.clients()) ?? [];
  const last = readRound(roundFile, context.now() - ROUND_PAUSE_MS[client ? 'withClient' : 'without']);
  // After /new a pane holds two sessions, and the one in the queue is the one that matters.
  const candidates = [...queue.map(({ row }) => row.state), ...sessions];
  const here = client ? candidates.find((state) => panes.isAt(client, state))?.key : last.key;
  // Going back to a pane that is no agent's ends the round.
  const round = here === undefined ? { visited: [] } : last;
  const step = nextStop(
    queue.filter(({ row }) => row.state.presence.pane),
    round,
    here,
  );
  // With no pane to go to, the user is told of the most urgent session.
  const target = step?.stop.row ?? queue.find(({ row }) => row.attention !== 'new')?.row;
  fleet.close();

  if (!target) {
    await say(context, panes, 'Nothing needs you.');
    return reportOutages(context, hosts);
  }
  const arrival = await panes.goTo(target.state, (attach) => attach());
  triage.noteLook([target.state]);
  if (arrival.kind === 'arrived') {
    seen.mark([target.state]);
    if (roundFile) writeState(roundFile, { ...step?.round, at: context.now() });
    return reportOutages(context, hosts);
  }
  const resume = arrival.kind === 'resume' ? ` To resume it: ${arrival.command}` : '';
  const why = target.display === 'crashed' ? 'crashed' : 'needs you';
  await say(context, panes, `${oneLine(labelText(target.name))} ${why}. ${arrival.message}${resume}`);
  // Scripts take a failure to mean that a session waits or has failed, and one with a concern may be at work.
  return reportOutages(context, hosts) || (target.attention === 'concern' ? EXIT.ok : EXIT.failed);
}

function readRound(file: string | undefined, notBefore: number): Round {
  const { key, visited, at } = file ? readState(file) : {};
  if ((asNumber(at) ?? -Infinity) <= notBefore) return { visited: [] };
  return { key: asText(key), visited: Array.isArray(visited) ? visited.flatMap((id) => asText(id) ?? []) : [] };
}

/** Run from a tmux key, it has no terminal, and tmux would lay what it prints over the pane. */
async function say(context: Context, { userTerminal: { tmux } }: UserFocus, message: string): Promise<void> {
  if (!tmux || context.stdout.isTTY) return context.print(`${message}\n`);
  context.warn(message);
  await tmux.display(message);
}
