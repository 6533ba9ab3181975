// A call that awaits approval looks like any other that has yet to report progress. The log says when permission was
// asked for, but not when it was given.
import { currentCalls } from '../../session/request.ts';
import type { OpenCall } from '../../session/session.ts';
import {
  blocked,
  callShownIn,
  type Activity,
  type Held,
  type LivenessContext,
  putsQuestion,
  working,
} from '../liveness/index.ts';
import type { LoggedRun } from './claims.ts';
import type { OpenCodeState } from './records/index.ts';

const DIALOG = /(Permission required|Reject permission)[^]*(Allow once|confirm)/;
/** A call and its request are written by different tasks, in either order. */
const ASK_SLACK_MS = 250;
/** An allowed command reports its start, and an allowed edit ends, well within this. */
const STARTS_WITHIN_MS = 3000;
/** `/new` changes only the pane's title. Reading that starts a process, so it is watched only this long after a turn. */
const TITLE_WATCHED_MS = 30_000;

export async function activity(
  { agent, main, family, since, mark: run }: Held<OpenCodeState, LoggedRun | undefined>,
  { now }: LivenessContext<OpenCodeState>,
): Promise<Activity> {
  const unstarted = family
    .flatMap(({ session }) => (session.turn?.phase === 'started' ? currentCalls(session) : []))
    .filter((call) => !call.stage && !putsQuestion(call) && (call.at ?? since) >= since);
  const asked = unstarted.filter(({ at = 0 }) => !run || (run.askedAt ?? 0) > at - ASK_SLACK_MS);
  const [first] = asked;
  if (agent.headless) return {};
  if (!first) {
    const { phase, at = 0 } = main?.session.turn ?? {};
    return { unsettled: !!agent.pane && phase !== 'started' && Math.abs(now - at) < TITLE_WATCHED_MS };
  }
  const waiting = (call: OpenCall, because: string, doubtful?: boolean): Activity => ({
    signal: blocked(because, { callId: call.id, doubtful }),
  });
  // An answer to these shows in the database at once, so nothing else need be watched.
  if (run && asked.length === 1 && showsAnswer(first))
    return waiting(first, 'its log asks for permission, and the call has not begun');

  const screen = await agent.pane?.text();
  if (screen !== undefined) {
    const dialog = DIALOG.exec(screen)?.[0];
    if (!dialog) return { signal: working('its pane shows no request'), unsettled: true };
    return { ...waiting(callShownIn(dialog, asked, 40) ?? first, 'its pane asks for permission'), unsettled: true };
  }
  const quick = asked.find(showsAnswer);
  if (run) return waiting(quick ?? first, 'its log asks for permission, and does not record answers', !quick);
  if (!quick || now - (quick.at ?? now) < STARTS_WITHIN_MS) return { unsettled: quick !== undefined };
  return waiting(quick, 'a call has not begun, as when it awaits approval', quick.action.type !== 'shell');
}

function showsAnswer({ action }: OpenCall): boolean {
  return ['shell', 'edit', 'read', 'delegate'].includes(action.type);
}
