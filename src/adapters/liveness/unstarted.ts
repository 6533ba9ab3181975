// For the vendors that write a call before they ask about it, and nothing when it is allowed. A command that runs is a
// child process, so one with no process has not been allowed yet.
import type { Process } from '../../machine/processes/inspector.ts';
import type { Action } from '../../session/events.ts';
import type { OpenCall } from '../../session/session.ts';
import type { Agent } from './agents.ts';
import { blocked, runsCall, working } from './evidence.ts';
import type { Activity } from './liveness.ts';

/** Within this time an allowed command has its process, and an allowed edit its result. */
const REACTION_MS = 700;

/** A command's process ends before its result is written: long before, in a batch. */
const seenRunning = new WeakSet<Action>();

/** The call whose command is one of the agent's children. */
export function callRunBy(
  agent: Agent,
  calls: readonly OpenCall[],
  processes: readonly Process[] = [],
): OpenCall | undefined {
  const children = processes.filter(({ parentPid }) => parentPid === agent.process.pid);
  const commands = calls.filter(({ action }) => action.type === 'shell');
  const named = commands.filter((call) => children.some((child) => runsCall(child, call)));
  // A shell that has exec'd its command no longer shows it as it was written.
  const running =
    named.length > 0
      ? named
      : commands.filter(({ at = Infinity }) => children.some(({ startedAt }) => startedAt >= at));
  for (const { action } of running) seenRunning.add(action);
  return running[0];
}

/** With no pane and no command running. A hook or a reviewing model delays a call as a person does, hence the doubt. */
export function findUnstarted(calls: readonly OpenCall[], writtenAt: number, now: number): Activity {
  const call = calls.find(({ asks, action }) => asks && !seenRunning.has(action));
  if (!call) return {};
  const recheckAt = writtenAt + REACTION_MS;
  if (now < recheckAt) return { signal: working('its transcript has a call under way'), recheckAt };
  return { signal: blocked('a call that can need approval has not started', { callId: call.id, doubtful: true }) };
}

/** Whether a dialog could go with no record written and no process started, so that its pane must be read again and again. */
export function mayCloseUnseen([call, another]: readonly OpenCall[]): boolean {
  return (
    another !== undefined ||
    !(call?.action.type === 'shell' || call?.action.type === 'edit' || call?.action.type === 'question')
  );
}
