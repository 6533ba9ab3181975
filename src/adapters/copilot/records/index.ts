import type { SessionEvent } from '../../../session/events.ts';
import { asObject, asText, asTime, type Json } from '../../../store/json.ts';
import { isRepeat } from '../../shared/repeats.ts';
import { readCallEnd, readCallStart, readNotification, readPermissionAnswer, readPermissionRequest } from './calls.ts';
import type { CopilotState } from './state.ts';
import { readCompaction, readCredits, readExit, readRequestUsage, readTruncation } from './usage.ts';
import * as conversation from './conversation.ts';

/** `agentId` names the subagent that a record is from. */
type CopilotReader = (data: Json, state: CopilotState, agentId: string | undefined) => SessionEvent[];

const READERS = new Map<string, CopilotReader>([
  ['session.start', readStart],
  [
    'session.resume',
    (data, state) => [...conversation.changeProcess(state, 'resumed'), ...readContext(asObject(data.context))],
  ],
  ['session.context_changed', readContext],
  ['session.model_change', (data) => readModel(data.newModel)],
  ['session.auto_mode_resolved', (data) => readModel(data.chosenModel)],
  ['session.permissions_changed', (data) => [{ kind: 'meta', approvalMode: approvalMode(data) }]],
  ['session.compaction_complete', readCompaction],
  ['session.truncation', readTruncation],
  ['session.usage_checkpoint', readCredits],
  ['session.usage_record', readRequestUsage],
  ['session.shutdown', (data, state) => [...readExit(data, state), ...conversation.changeProcess(state, 'exited')]],
  ['session.info', readInfo],
  ['session.error', conversation.readError],
  ['session.task_complete', conversation.readTaskComplete],
  ['user.message', conversation.readUserMessage],
  ['assistant.turn_start', conversation.readStepStart],
  ['assistant.message', conversation.readMessage],
  ['assistant.turn_end', conversation.readStepEnd],
  ['abort', conversation.readAbort],
  ['subagent.started', conversation.readSubagentStart],
  ['subagent.completed', conversation.readSubagentEnd],
  ['subagent.failed', conversation.readSubagentEnd],
  ['tool.execution_start', readCallStart],
  ['tool.execution_complete', readCallEnd],
  ['system.notification', readNotification],
  ['permission.requested', readPermissionRequest],
  ['permission.completed', readPermissionAnswer],
]);

/** Copilot has some seventy types of record and adds more often, so only a type outside these families is unknown. */
const KNOWN_FAMILIES =
  /^(session|assistant|model|system|tool|tool_search|skill|subagent|hook|permission|mcp|external_tool|human_response)\./;
const FORK_NOTICE = /^Forked from .*?([\da-f]{8}-[\da-f-]{27})/s;
const LEADING_TYPE = /^\{"type":"([\w.]+)"/;

export function skips(opening: string): boolean {
  const type = LEADING_TYPE.exec(opening)?.[1];
  return type !== undefined && !READERS.has(type) && KNOWN_FAMILIES.test(type);
}

export function read(record: Json, state: CopilotState): SessionEvent[] {
  const type = asText(record.type) ?? '';
  const reader = READERS.get(type);
  if (!reader) return KNOWN_FAMILIES.test(type) ? [] : [{ kind: 'unknown', type }];
  const at = asTime(record.timestamp);
  if (isRepeat(state.seen, asText(record.id), at)) return [];
  const data = asObject(record.data);
  // Older versions know a subagent only by the call that started it.
  const startedBy = type.startsWith('subagent.') ? data.toolCallId : data.parentToolCallId;
  const events = reader(data, state, asText(record.agentId) ?? asText(startedBy));
  const isCopy = type !== 'session.start' && at !== undefined && at < (state.startedAt ?? 0);
  if (isCopy) state.hasPartialBill = true;
  for (const event of events) {
    event.at = at;
    if (isCopy && event.kind !== 'meta') event.inherited = true;
  }
  return events;
}

function readInfo({ infoType, message }: Json): SessionEvent[] {
  const forkedFrom = infoType === 'fork' ? FORK_NOTICE.exec(asText(message) ?? '')?.[1] : undefined;
  return forkedFrom ? [{ kind: 'meta', forkedFrom }] : [];
}

function readStart(data: Json, state: CopilotState): SessionEvent[] {
  state.startedAt = asTime(data.startTime);
  const opening: SessionEvent = { kind: 'meta', version: asText(data.copilotVersion) };
  return [opening, ...readContext(asObject(data.context)), ...readModel(data.selectedModel)];
}

function readContext(context: Json): SessionEvent[] {
  return [{ kind: 'meta', cwd: asText(context.cwd), branch: asText(context.branch) }];
}

function readModel(model: unknown): SessionEvent[] {
  return typeof model === 'string' && model !== 'auto' ? [{ kind: 'meta', model }] : [];
}

function approvalMode({ mode, allowAllPermissions }: Json): string {
  return asText(mode) ?? (allowAllPermissions === true ? 'allow-all' : 'manual');
}
