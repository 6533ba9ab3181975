// Copilot logs its approvals and questions, so its transcript mostly says what it is doing. A few dialogs it does not log.
import { DEFAULT_TIMEOUTS } from '../../session/decide.ts';
import { currentCalls } from '../../session/request.ts';
import type { Activity, FollowedSession, Held, LivenessContext, Signal } from '../liveness/index.ts';
import { blocked, hasTurnSince, isInTurn, putsQuestion, resting, working } from '../liveness/index.ts';
import { unloggedDialogIn } from './dialogs.ts';
import type { CopilotState, Subagent } from './records/state.ts';

export async function activity(held: Held<CopilotState, Signal>, { now }: LivenessContext): Promise<Activity> {
  const { main, agent, since, holder, mark: subagent } = held;
  if (!main || holder === 'background' || !isInTurn(main) || !hasTurnSince(main, since)) return { signal: subagent };
  const calls = currentCalls(main.session);
  // A logged request needs no more evidence, and no dialog opens while only commands run.
  if (calls.some((call) => call.stage === 'asked' || putsQuestion(call))) return {};
  if (calls.length > 0 && calls.every(({ action }) => action.type === 'shell')) return {};
  if (agent.pane) {
    const message = unloggedDialogIn((await agent.pane.text()) ?? '');
    return { signal: message ? blocked('its pane shows a dialog', { message }) : undefined, unsettled: true };
  }
  const call = calls.find(({ action }) => action.type === 'mcp');
  if (!call) return {};
  const doubtAt = (main.session.lastEventAt ?? 0) + DEFAULT_TIMEOUTS.doubtAfter;
  if (now < doubtAt) return { unsettled: true };
  const because = 'it has no pane, and an MCP server may be asking in a dialog that is not logged';
  return { signal: blocked(because, { doubtful: true, message: 'answer an MCP server, if it asks' }) };
}

export function subagentSignal({ id, running }: Subagent, { state, session }: FollowedSession<CopilotState>): Signal {
  if (!running) return resting("its parent's transcript shows that it has finished");
  const ids = state.calls.filter(({ agentId }) => agentId === id).map((call) => call.id);
  const own = session.openCalls.filter((call) => ids.includes(call.id));
  const asking = own.find(({ stage }) => stage === 'asked');
  if (asking) return blocked("its parent's transcript ends in its request", { action: asking.action, at: asking.at });
  return working("its parent's transcript shows it at work", { action: own.at(-1)?.action });
}
