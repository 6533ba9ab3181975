import type { SessionEvent } from '../../../session/events.ts';
import { asObject, asText, type Json } from '../../../store/json.ts';
import { noteCall, takeCall } from './calls.ts';
import type { CopilotState } from './state.ts';
import { requestedAction } from './tools.ts';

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
