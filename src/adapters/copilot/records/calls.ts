import type { SessionEvent } from '../../../session/events.ts';
import { asNumber, asObject, asText, type Json } from '../../../store/json.ts';
import { drop, keepLatest } from '../../shared/latest.ts';
import type { PendingCall, CopilotState } from './state.ts';
import { applySql } from './todos.ts';
import { actionOf, requestedAction } from './tools.ts';

const MAX_CALLS = 256;
/** A shell's output ends with one of these notes. */
const EXITED = /\n?<[^<>\n]*exit code (-?\d+)>\s*$/;
const STILL_RUNNING = /<command [^<>\n]*?(?:shellId|sessionId): ([^\s>]+)[^\n]*>\s*$/;
const MAX_NOTE_CHARS = 600;

function noteCall(state: CopilotState, call: PendingCall): void {
  keepLatest(state.calls, call, MAX_CALLS);
}

function takeCall(state: CopilotState, id: string | undefined): PendingCall | undefined {
  const at = state.calls.findIndex((call) => call.id === id);
  return at < 0 ? undefined : state.calls.splice(at, 1)[0];
}

export function readCallStart(data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  const id = asText(data.toolCallId) ?? '';
  // A subagent's request for permission is written before its call.
  if (state.calls.some((call) => call.id === id)) return [];
  const input = asObject(data.arguments);
  const polls = data.toolName === 'read_bash' ? shellCall(state, input.shellId)?.id : undefined;
  const query = data.toolName === 'sql' ? asText(input.query) : undefined;
  const action = actionOf(data);
  if (state.endedEarly.includes(id)) drop(state.endedEarly, id);
  else noteCall(state, { id, agentId, isShell: action.type === 'shell' || polls !== undefined, polls, query });
  if (polls !== undefined) return [];
  const isPlanUpdate = /\btodos\b/i.test(query ?? '') || undefined;
  state.hasTodoCalls ||= isPlanUpdate;
  const reason = action.type === 'shell' ? asText(input.description) : undefined;
  return [{ kind: 'call', id, action, reason, isPlanUpdate }];
}

export function readCallEnd(data: Json, state: CopilotState): SessionEvent[] {
  const call = takeCall(state, asText(data.toolCallId));
  if (data.isUserRequested === true) return [];
  const id = call?.polls ?? asText(data.toolCallId) ?? '';
  if (!call) keepLatest(state.endedEarly, id, MAX_CALLS);
  if (data.success === false) {
    const error = asObject(data.error);
    const output = asText(error.message) ?? '';
    const outcome = error.code === 'rejected' || output.startsWith('The user rejected') ? 'declined' : 'failed';
    // A poll that fails says nothing of its command.
    return call?.polls === undefined ? [{ kind: 'result', id, outcome, output }] : [];
  }

  const output = asText(asObject(data.result).content) ?? '';
  const ending = output.slice(-MAX_NOTE_CHARS);
  const [note = '', code] = (call?.isShell !== false ? EXITED.exec(ending) : undefined) ?? [];
  const exitCode = asNumber(asObject(data.shellExecution).exitCode) ?? (code === undefined ? undefined : Number(code));
  const shellId = exitCode === undefined && call?.isShell ? STILL_RUNNING.exec(ending)?.[1] : undefined;
  if (call && shellId !== undefined) {
    if (call.polls === undefined) noteCall(state, { ...call, shellId });
    return [{ kind: 'output', id, output }];
  }
  takeCall(state, id);
  const result = ended(id, exitCode, output.slice(0, output.length - note.length));
  return call?.query === undefined ? [result] : [result, ...applySql(call.query, state.todos)];
}

/** A command that nobody polls ends in a notification. */
export function readNotification(data: Json, state: CopilotState): SessionEvent[] {
  const { type, shellId, exitCode } = asObject(data.kind);
  const call = type === 'shell_completed' ? takeCall(state, shellCall(state, shellId)?.id) : undefined;
  return call ? [ended(call.id, asNumber(exitCode), '')] : [];
}

function shellCall(state: CopilotState, shellId: unknown): PendingCall | undefined {
  return state.calls.findLast((call) => call.shellId !== undefined && call.shellId === shellId);
}

function ended(id: string, exitCode: number | undefined, output: string): SessionEvent {
  return { kind: 'result', id, outcome: exitCode ? 'failed' : 'ok', exitCode, output };
}

export function readPermissionRequest(data: Json, state: CopilotState, agentId: string | undefined): SessionEvent[] {
  if (data.resolvedByHook === true) return [];
  const request = asObject(data.permissionRequest);
  const requestId = asText(data.requestId) ?? '';
  const id = asText(request.toolCallId) ?? requestId;
  const asked: SessionEvent = { kind: 'approval', id, phase: 'asked' };
  const known = state.calls.find((call) => call.id === id);
  if (known) {
    known.requestId = requestId;
    return [asked];
  }
  // A subagent's call is not written until it is answered, and some requests are about no call.
  const action = requestedAction(request);
  noteCall(state, { id, agentId, requestId, isShell: action.type === 'shell' });
  return [{ kind: 'call', id, action, reason: asText(request.intention) }, asked];
}

export function readPermissionAnswer(data: Json, state: CopilotState): SessionEvent[] {
  const call = state.calls.find(({ requestId }) => requestId !== undefined && requestId === data.requestId);
  if (!call) return [];
  const { id } = call;
  const { kind } = asObject(data.result);
  const isApproved = asText(kind)?.startsWith('approved');
  const isAboutNoCall = id === call.requestId;
  call.requestId = undefined;
  // Esc ends the turn with no result for the call.
  if (kind !== 'cancelled' && !isAboutNoCall) return [{ kind: 'approval', id, phase: 'resolved' }];
  if (isAboutNoCall) takeCall(state, id);
  return [{ kind: 'result', id, outcome: isApproved ? 'ok' : 'declined', output: '' }];
}
