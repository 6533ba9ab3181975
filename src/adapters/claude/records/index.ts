import type { SessionEvent } from '../../../session/events.ts';
import { asList, asNumber, asObject, asText, asTime, type Json } from '../../../store/json.ts';
import { keepLatest } from '../../shared/latest.ts';
import { isRepeat } from '../../shared/repeats.ts';
import { endTurn } from '../../shared/turn.ts';
import { readAssistant } from './assistant.ts';
import { asInherited, noteOrigin, readSnapshot } from './fork.ts';
import { changedMeta, readEnvelope } from './meta.ts';
import type { ClaudeState } from './state.ts';
import { readCost, readGrownUsage, readUsage } from './usage.ts';
import { readQueued, readUser } from './user.ts';

type ClaudeReader = (record: Json, state: ClaudeState) => SessionEvent[];

const MAX_STARTED_CALLS = 32;

/** These carry the session's folder, branch and version. */
const CONVERSATION_READERS = new Map<unknown, ClaudeReader>([
  ['user', readUser],
  ['assistant', readAssistant],
  ['system', readSystem],
]);

const OTHER_READERS = new Map<unknown, ClaudeReader>([
  ['attachment', readAttachment],
  ['call-started', readCallStarted],
  ['continued-in', readContinuation],
  ['cost-state', readCost],
  ['file-history-snapshot', readSnapshot],
  ['permission-mode', (record, state) => changedMeta(state, { approvalMode: asText(record.permissionMode) })],
  ['relocated', (record, state) => changedMeta(state, { cwd: asText(record.relocatedCwd) })],
  ['custom-title', readCustomTitle],
  ['ai-title', readGeneratedTitle],
]);

/** Bookkeeping, and copies of what other records say. */
const IGNORED_TYPES = [
  'agent-color',
  'agent-name',
  'agent-setting',
  'api-request',
  'api-request-blob',
  'api-request-route',
  'api-request-shape',
  'atis-latch',
  'attribution-snapshot',
  'bridge-session',
  'content-replacement',
  'declined-call',
  'file-history-delta',
  'fork-context-ref',
  'last-prompt',
  'mode',
  'pr-link',
  'progress',
  'queue-operation',
  'saved_hook_context',
  'summary',
  'tag',
  'tools-used',
  'worktree-state',
];

const LEADING_FIELDS = String.raw`(?:"(?:parentUuid|isSidechain|agentId|type)":(?:"[\w-]*"|\w+),)*`;
const IGNORED_TYPE = `"type":"(?:${IGNORED_TYPES.join('|')})"`;
const CONTEXT_ATTACHMENT = String.raw`"attachment":\{"type":"(?!queued_command"|model")\w+"`;
const SKIPPABLE_LINE = new RegExp(String.raw`^\{${LEADING_FIELDS}(?:${IGNORED_TYPE}|${CONTEXT_ATTACHMENT})`);

export const TOOL_RESULT_LINES =
  /^[{]("[A-Za-z]+":("[A-Za-z0-9_-]*"|[a-z]+),)*"message":[{]"role":"user","content":\[[{]("tool_use_id"|"type":"tool_result")/;

export function skips(opening: string): boolean {
  return SKIPPABLE_LINE.test(opening);
}

export function isKnownType(type: unknown): boolean {
  return CONVERSATION_READERS.has(type) || OTHER_READERS.has(type) || IGNORED_TYPES.some((ignored) => ignored === type);
}

export function read(record: Json, state: ClaudeState): SessionEvent[] {
  const at = asTime(record.timestamp);
  const events = eventsOf(record, state, at);
  if (at !== undefined) for (const event of events) event.at = at;
  return events;
}

function eventsOf(record: Json, state: ClaudeState, at: number | undefined): SessionEvent[] {
  const type = record.attachment === undefined ? record.type : 'attachment';
  const reader = CONVERSATION_READERS.get(type);
  // A streamed reply can be written again under its id with higher counts, so a repeat's usage is still read.
  if (reader && isRepeat(state.seen, asText(record.uuid), at))
    return state.copying ? [] : readGrownUsage(record, state);
  if (reader) return readConversation(reader, record, state);
  if (!isKnownType(type)) return [{ kind: 'unknown', type: asText(type) ?? '' }];
  const events = OTHER_READERS.get(type)?.(record, state) ?? [];
  return state.copying && type === 'attachment' ? asInherited(events) : events;
}

function readConversation(reader: ClaudeReader, record: Json, state: ClaudeState): SessionEvent[] {
  // Version 1 wrote a subagent's records into its parent's file.
  if (record.isSidechain === true && !state.isSubagent) return readUsage(record, state, 'aside');
  state.isContinued &&= record.type === 'system';
  const envelope = readEnvelope(record, state, noteOrigin(record, state));
  const events = reader(record, state);
  return [...envelope, ...(state.copying ? asInherited(events) : events)];
}

function readSystem(record: Json, state: ClaudeState): SessionEvent[] {
  if (record.subtype === 'compact_boundary')
    return [{ kind: 'compaction', contextTokens: asNumber(asObject(record.compactMetadata).postTokens) }];
  // Some versions and gateways record no stop reason. The Stop hooks run at a turn's end, and prolong it only by objecting.
  const hasPassedStopHooks = record.subtype === 'stop_hook_summary' && asList(record.hookErrors).length === 0;
  return (record.subtype === 'turn_duration' || hasPassedStopHooks) && state.inTurn !== false
    ? [endTurn(state, 'completed')]
    : [];
}

function readAttachment(record: Json, state: ClaudeState): SessionEvent[] {
  const attachment = asObject(record.attachment);
  if (attachment.type === 'model')
    state.wideWindowModel = /^(.*)\[1m\]$/i.exec(asText(asObject(attachment.identity).modelId) ?? '')?.[1];
  const isNew =
    attachment.type === 'queued_command' && !isRepeat(state.seen, asText(record.uuid), asTime(record.timestamp));
  return isNew ? readQueued(attachment, state) : [];
}

function readContinuation(_record: Json, state: ClaudeState): SessionEvent[] {
  state.isContinued = true;
  return [];
}

function readCallStarted(record: Json, state: ClaudeState): SessionEvent[] {
  const id = asText(record.toolUseId);
  if (id === undefined) return [];
  keepLatest(state.started, id, MAX_STARTED_CALLS);
  return [{ kind: 'started', id }];
}

function readCustomTitle(record: Json, state: ClaudeState): SessionEvent[] {
  const title = asText(record.customTitle) || undefined;
  state.hasCustomTitle = title !== undefined;
  return changedMeta(state, { title });
}

function readGeneratedTitle(record: Json, state: ClaudeState): SessionEvent[] {
  return state.hasCustomTitle ? [] : changedMeta(state, { title: asText(record.aiTitle) });
}
