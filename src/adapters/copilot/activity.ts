// Copilot logs its requests, so a session's transcript says what it is doing. Only subagents need more.
import type { Signal } from '../../session/presence.ts';
import { blocked, type LivenessFinding, type FollowedSession, type Held, resting, working } from '../liveness/index.ts';
import type { CopilotState, Subagent } from './records/state.ts';

export function activity({ mark }: Held<CopilotState, Signal>): LivenessFinding {
  return { signal: mark };
}

export function subagentSignal({ id, running }: Subagent, { state, session }: FollowedSession<CopilotState>): Signal {
  if (!running) return resting("its parent's transcript shows that it has finished");
  const own = session.openCalls.filter((open) =>
    state.calls.some((call) => call.id === open.id && call.agentId === id),
  );
  const asking = own.find(({ stage }) => stage === 'asked');
  if (asking) return blocked("its parent's transcript ends in its request", { action: asking.action, at: asking.at });
  return working("its parent's transcript shows it at work", { action: own.at(-1)?.action });
}
