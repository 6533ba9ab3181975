// Pi never asks by itself. When an extension does, the transcript ends in the call, just as it does while the call runs.
import { currentCalls } from '../../session/request.ts';
import {
  blocked,
  callShownIn,
  type Activity,
  hasTurnSince,
  type Held,
  isInTurn,
  type LivenessContext,
  putsQuestion,
  resting,
  working,
} from '../liveness/index.ts';
import { callRunBy, findUnstarted, mayCloseUnseen } from '../liveness/unstarted.ts';
import { dialogIn, IS_WORKING } from './dialogs.ts';
import type { PiState } from './records.ts';

const MAX_SHOWN_CHARS = 60;

export async function activity(
  { agent, main, since, mark }: Held<PiState, 'subagent'>,
  { processes, now }: LivenessContext,
): Promise<Activity> {
  if (mark === 'subagent') return { signal: working('its parent is waiting for it') };
  if (!main || !hasTurnSince(main, since) || !isInTurn(main) || agent.headless) return {};
  if (main.state.isRetrying) {
    const screen = await agent.pane?.text();
    if (screen === undefined) return {};
    return IS_WORKING.test(screen)
      ? { unsettled: true }
      : { signal: resting('its pane shows that the retry was cancelled') };
  }

  const calls = currentCalls(main.session);
  if (calls.length === 0) return {};
  const running = callRunBy(agent, calls, processes);
  if (running) return { signal: working('its command is running', { callId: running.id }) };
  if (!agent.pane) return calls.some(putsQuestion) ? {} : findUnstarted(calls, main.session.lastEventAt ?? 0, now);

  const dialog = dialogIn((await agent.pane.text()) ?? '');
  if (dialog === undefined) return { unsettled: true };
  const call = callShownIn(dialog, calls, MAX_SHOWN_CHARS) ?? calls[0];
  return {
    signal: blocked("its pane shows an extension's dialog", { callId: call?.id }),
    unsettled: mayCloseUnseen(calls),
  };
}
