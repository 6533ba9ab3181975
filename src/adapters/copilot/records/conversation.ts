// What Copilot calls a turn is one step: a model request and its calls. No record marks the end of the user's turn.
import type { SessionEvent } from '../../../session/events.ts';
import { asList, asText, type Json } from '../../../store/json.ts';
import { endTurn, ensureTurn } from '../../shared/turn.ts';
import { typedWords } from '../../shared/typed.ts';
import type { Actor, CopilotState, Subagent } from './state.ts';
import { readOutputTokens } from './usage.ts';

const MAX_SUBAGENTS = 50;
const PERSONAL_SOURCE = /^(user|command-.*)$/;
const INJECTED = /^\s*<(system[_-](notification|reminder)|skill-context)\b/;

export function readUserMessage(data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  if (agentId !== undefined) return [];
  const text = typedWords(asText(data.content) ?? '');
  const isTyped = PERSONAL_SOURCE.test(asText(data.source) ?? 'user') && data.isAutopilotContinuation !== true;
  if (!isTyped || text === '' || INJECTED.test(text)) return [];
  state.main.answered = false;
  return [...ensureTurn(state), { kind: 'prompt', text }];
}

export function readStepStart(_data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  actorOf(state, agentId).answered = false;
  if (agentId !== undefined) subagentOf(state, agentId).running = true;
  return ensureTurn(state);
}

export function readMessage(data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  actorOf(state, agentId).answered = asList(data.toolRequests).length === 0;
  const text = asText(data.content) ?? '';
  const usage = readOutputTokens(data, state);
  return agentId === undefined && text.trim() !== '' ? [...usage, { kind: 'reply', text }] : usage;
}

/** In autopilot, the last words are a tool's argument. */
export function readTaskComplete(data: Json, state: CopilotState): SessionEvent[] {
  if (data.success === false) return [];
  state.main.answered = true;
  const text = asText(data.summary);
  return text ? [{ kind: 'reply', text }] : [];
}

export function readStepEnd(data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  if (agentId === undefined) return endIfAllDone(state);
  return subagentOf(state, agentId).answered ? readSubagentEnd(data, state, agentId) : [];
}

export function readSubagentStart(data: Json, state: CopilotState, agentId = ''): SessionEvent[] {
  subagentOf(state, agentId).title = asText(data.agentDescription) ?? asText(data.agentDisplayName);
  return [];
}

export function readSubagentEnd(_data: Json, state: CopilotState, agentId = ''): SessionEvent[] {
  subagentOf(state, agentId).running = false;
  return endIfAllDone(state);
}

export function readError(data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  if (agentId !== undefined || state.inTurn === false) return [];
  state.main.answered = true;
  return [endTurn(state, 'failed', asText(data.message))];
}

export function readAbort(data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  if (agentId !== undefined) return readSubagentEnd(data, state, agentId);
  stopAll(state);
  // In an editor it aborts before every prompt, whether or not a turn is under way.
  const isAtRest = state.inTurn === false || (state.inTurn === undefined && state.startedAt !== undefined);
  return isAtRest ? [] : [endTurn(state, 'interrupted')];
}

/** Calls and subagents do not outlive the process, so an exit or a resume ends all that were under way. */
export function changeProcess(state: CopilotState, change: 'exited' | 'resumed'): SessionEvent[] {
  state.exited = change === 'exited';
  stopAll(state);
  state.calls = [];
  return state.inTurn ? [endTurn(state, 'interrupted')] : [];
}

function stopAll(state: CopilotState): void {
  state.main.answered = true;
  for (const subagent of state.subagents) subagent.running = false;
}

/** The turn ends only when the main agent has answered and no subagent is running. */
function endIfAllDone(state: CopilotState): SessionEvent[] {
  const isOver = state.main.answered && state.inTurn !== false && !state.subagents.some(({ running }) => running);
  return isOver ? [endTurn(state, 'completed')] : [];
}

function actorOf(state: CopilotState, agentId: string | undefined): Actor {
  return agentId === undefined ? state.main : subagentOf(state, agentId);
}

function subagentOf(state: CopilotState, id: string): Subagent {
  const known = state.subagents.find((subagent) => subagent.id === id);
  if (known) return known;
  const subagent = { id, running: true };
  // One that still runs keeps its parent's turn open, so the oldest that has finished makes room, if any has.
  const oldest = Math.max(
    0,
    state.subagents.findIndex(({ running }) => !running),
  );
  if (state.subagents.push(subagent) > MAX_SUBAGENTS) state.subagents.splice(oldest, 1);
  return subagent;
}
