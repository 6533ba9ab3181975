// A call that asks and a call that runs leave the same records, and those can trail the screen by seconds. So the pane
// decides where there is one, and the process table where there is not.
import { currentCalls } from '../../session/request.ts';
import type { OpenCall } from '../../session/session.ts';
import {
  type Agent,
  blocked,
  callShownIn,
  hasFlag,
  hasTurnSince,
  type Held,
  isInTurn,
  type LivenessContext,
  type Activity,
  meaningOf,
  type OwnPane,
  putsQuestion,
  resting,
  working,
} from '../liveness/index.ts';
import { callRunBy, findUnstarted, mayCloseUnseen } from '../liveness/unstarted.ts';
import { requestIn, SCREENS } from './dialogs.ts';
import type { QwenState } from './records.ts';

const MAX_SHOWN_CHARS = 60;

export async function activity(
  { agent, family, since }: Held<QwenState>,
  { processes, now }: LivenessContext,
): Promise<Activity> {
  if (agent.headless) return {};
  const busy = family.filter((member) => hasTurnSince(member, since) && isInTurn(member));
  const open = busy.flatMap(({ session }) => currentCalls(session));
  // A call that has a subagent at work was allowed.
  const calls = open.filter(({ action }) => action.type !== 'delegate' || busy.length === 1);
  const running = callRunBy(agent, calls, processes);
  const undecided = calls.filter((call) => call !== running);
  if (agent.pane) return findInPane(agent.pane, undecided, busy.length);
  if (running || calls.some(putsQuestion) || allowsEverything(agent)) return {};
  return findUnstarted(calls, Math.max(...busy.map(({ session }) => session.lastEventAt ?? 0)), now);
}

async function findInPane(pane: OwnPane, calls: OpenCall[], sessionsInTurn: number): Promise<Activity> {
  if (pane.titleSays === 'working')
    return { signal: working("its pane's title says that it is working"), unsettled: true };
  if (!pane.titleSays && sessionsInTurn === 0) return {};

  // A title with no mark proves nothing, since the user can turn the marks off.
  const screen = (await pane.text()) ?? '';
  const state = pane.titleSays ?? meaningOf(screen, SCREENS);
  if (state === 'asking') {
    const { heading, dialog } = requestIn(screen);
    const call = callShownIn(dialog, calls, MAX_SHOWN_CHARS) ?? calls.find((each) => each.asks ?? putsQuestion(each));
    return {
      signal: blocked('its pane shows a request', call ? { callId: call.id } : { message: heading }),
      unsettled: mayCloseUnseen(calls),
    };
  }
  // The prompt is free while a subagent works in the background.
  const isOver = state === 'ready' && sessionsInTurn === 1;
  return isOver ? { signal: resting('its pane shows that it is ready') } : { unsettled: true };
}

function allowsEverything({ args }: Agent): boolean {
  return hasFlag(args, /^(-y|--yolo|(--approval-mode=)?yolo)$/);
}
