// What a process that gives no status is doing.
import type { Pane } from '../../machine/terminals/terminal.ts';
import type { FollowedSession, ObserveContext } from '../observation.ts';
import type { Asker } from './asking.ts';
import type { Holder } from './holders.ts';
import { reportOfPane, startupDialog } from './screen.ts';
import { about, type Report } from './signal.ts';

export interface Guess {
  report?: Report;
  /** The answer could change unseen. */
  unsettled: boolean;
}

/** Time enough to write a status file, and on the slowest machine to draw a dialog. */
const STARTS_WITHIN = 5000;
const DRAWS_WITHIN = 30_000;
/** Time enough for an allowed call to end or start its command, unless it uses the network. */
const LOCAL_CALL_WITHIN = 3000;
const REMOTE_CALL_WITHIN = 12_000;

export async function beforeFirstPrompt(
  scene: ObserveContext,
  { process, file }: Holder,
  pane: Pane | undefined,
): Promise<Guess> {
  if (file) return { unsettled: false };
  const age = scene.now - process.startedAt;
  if (pane) {
    const report = await startupDialog(pane, scene.inspector);
    // Where no status file is ever written, nothing marks the answer.
    return { report, unsettled: age < DRAWS_WITHIN || report !== undefined };
  }
  // Only the versions that write status files make their folder.
  if (!scene.files.inside(`${scene.home}/sessions`)) return { unsettled: false };
  const starting = age < STARTS_WITHIN;
  const because = 'it has written no status file, as at a trust or login prompt';
  const message = 'answer a dialog at start-up';
  return {
    report: starting ? undefined : { activity: 'blocked', because, message, doubtful: true },
    unsettled: starting,
  };
}

export async function afterFirstPrompt(
  scene: ObserveContext,
  family: readonly FollowedSession[],
  pane: Pane | undefined,
  askers: Asker[],
): Promise<Guess> {
  if (!family.some(({ session }) => session.turn?.phase === 'started')) return { unsettled: false };
  if (pane) return { report: await reportOfPane(pane, scene.inspector, askers[0]), unsettled: true };

  const asker = askers.find(({ call }) => call.asks);
  if (!asker) return { unsettled: false };
  const { action, at = 0 } = asker.call;
  const patience = action.type === 'web' || action.type === 'mcp' ? REMOTE_CALL_WITHIN : LOCAL_CALL_WITHIN;
  if (scene.now - at < patience) return { unsettled: true };
  const because = 'it gives no status, and a call that can need approval shows no sign of running';
  return { report: about(asker, { activity: 'blocked', because, doubtful: true }), unsettled: false };
}
