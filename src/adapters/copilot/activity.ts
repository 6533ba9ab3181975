// Copilot logs its requests, so a session's transcript says what it is doing. Only subagents need more.
import type { Activity, FollowedSession, Held, Signal } from '../liveness/index.ts';
import { blocked, resting, working } from '../liveness/index.ts';
import type { CopilotState, Subagent } from './records/state.ts';

export function activity({ mark }: Held<CopilotState, Signal>): Activity {
  return { signal: mark };
}

export function subagentSignal({ id, running }: Subagent, { state, session }: FollowedSession<CopilotState>): Signal {
  if (!running) return resting("its parent's transcript shows that it has finished");
  const ids = state.calls.filter(({ agentId }) => agentId === id).map((call) => call.id);
  const own = session.openCalls.filter((call) => ids.includes(call.id));
  const asking = own.find(({ stage }) => stage === 'asked');
  if (asking) return blocked("its parent's transcript ends in its request", { action: asking.action, at: asking.at });
  return working("its parent's transcript shows it at work", { action: own.at(-1)?.action });
}
