import type { SessionEvent } from '../../../session/events.ts';
import { asObject, asText, asTime, isObject, type Json } from '../../../store/json.ts';
import { idOf } from '../../shared/content.ts';
import { isRepeat } from '../../shared/repeats.ts';
import { readCall, readCallOutput } from './calls.ts';
import { commandEnded, dynamicCallEnded, mcpCallEnded, patchEnded, searchCalled, searchEnded } from './items.ts';
import { isInherited } from './lineage.ts';
import { readAgentMessage, readMessage, readPrompt, readProposal, readReply } from './messages.ts';
import { readSessionMeta, readSettings, readTools } from './meta.ts';
import type { Rollout } from './state.ts';
import { abortTurn, completeTurn, failTurn, startTurn } from './turns.ts';
import { readTokenCount, readUsageRecord } from './usage.ts';

type RolloutReader = (payload: Json, rollout: Rollout, at: number | undefined) => SessionEvent[];

const nothing: RolloutReader = () => [];

/** The readers of one family of records by `type`. The `ignored` ones repeat another record, or say nothing of use. */
function readerByType(readers: Record<string, RolloutReader>, ignored: string): RolloutReader {
  const byType = new Map([...Object.entries(readers), ...ignored.split(/\s+/).map((type) => [type, nothing] as const)]);
  return (payload, rollout, at) => {
    const type = asText(payload.type) ?? 'no type';
    return byType.get(type)?.(payload, rollout, at) ?? [{ kind: 'unknown', type }];
  };
}

const readItem = readerByType(
  {
    UserMessage: readPrompt,
    AgentMessage: readReply,
    Plan: readProposal,
    CommandExecution: commandEnded,
    FileChange: patchEnded,
    McpToolCall: mcpCallEnded,
    DynamicToolCall: dynamicCallEnded,
    WebSearch: searchEnded,
  },
  `Reasoning ContextCompaction CollabAgentToolCall SubAgentActivity HookPrompt ImageView ImageGeneration Extension
   EnteredReviewMode ExitedReviewMode FunctionCallOutput`,
);

const readEvent = readerByType(
  {
    item_completed: (event, rollout, at) => readItem(asObject(event.item), rollout, at),
    task_started: startTurn,
    turn_started: startTurn,
    task_complete: completeTurn,
    turn_complete: completeTurn,
    turn_aborted: abortTurn,
    error: failTurn,
    user_message: readPrompt,
    agent_message: readReply,
    token_count: readTokenCount,
    exec_command_end: commandEnded,
    patch_apply_end: patchEnded,
    mcp_tool_call_end: mcpCallEnded,
    dynamic_tool_call_response: dynamicCallEnded,
    web_search_end: searchEnded,
    // These are all of the settings, so a tier that is left out is the default one.
    thread_settings_applied: (event, rollout) =>
      readSettings({ service_tier: 'default', ...asObject(event.thread_settings) }, rollout),
    thread_name_updated: (event) => [{ kind: 'meta', title: asText(event.thread_name) }],
  },
  `agent_reasoning agent_reasoning_raw_content context_compacted entered_review_mode exited_review_mode undo_completed
   thread_goal_updated thread_rolled_back raw_response_completed guardian_assessment view_image_tool_call
   image_generation_end dynamic_tool_call_request sub_agent_activity collab_agent_spawn_end collab_agent_interaction_end
   collab_waiting_end collab_close_end collab_resume_end`,
);

const readResponseItem = readerByType(
  {
    message: readMessage,
    agent_message: readAgentMessage,
    function_call: readCall,
    custom_tool_call: readCall,
    local_shell_call: readCall,
    function_call_output: readCallOutput,
    custom_tool_call_output: readCallOutput,
    web_search_call: searchCalled,
    additional_tools: readTools,
  },
  `reasoning ghost_snapshot compaction compaction_summary context_compaction tool_search_call tool_search_output
   image_generation_call configuration_update`,
);

const readEnvelope = readerByType(
  {
    session_meta: (record, rollout, at) => readSessionMeta(asObject(record.payload), rollout, at),
    turn_context: (record, rollout) => readSettings(asObject(record.payload), rollout),
    token_usage_record: (record, rollout) => readUsageRecord(asObject(record.payload), rollout),
    response_item: (record, rollout, at) => readResponseItem(asObject(record.payload), rollout, at),
    event_msg: (record, rollout, at) => {
      if (record.ordinal !== undefined) rollout.paginated = true;
      // In mid-file, the events that would prove it have gone by.
      if (rollout.paginated || !rollout.opened) rollout.promptsInEvents = rollout.repliesInEvents = true;
      return readEvent(asObject(record.payload), rollout, at);
    },
    compacted: () => [{ kind: 'compaction' }],
  },
  'world_state retained_context inter_agent_communication inter_agent_communication_metadata security_risk_score',
);

/** The files of 2025 have no envelope: a header, then bare response items. */
function readBare(record: Json, rollout: Rollout, at: number | undefined): SessionEvent[] {
  if (record.record_type !== undefined) return [];
  return isBareHeader(record) ? readSessionMeta(record, rollout, at) : readResponseItem(record, rollout, at);
}

function isBareHeader(record: Json): boolean {
  return record.type === undefined && typeof record.id === 'string' && typeof record.timestamp === 'string';
}

export function read(record: Json, rollout: Rollout): SessionEvent[] {
  const at = asTime(record.timestamp);
  if (isRepeat(rollout.seen, identityOf(record), at)) return [];
  const inherited = isInherited(record, rollout, at);
  const events = (isObject(record.payload) ? readEnvelope : readBare)(record, rollout, at);
  // A subagent is handed its parent's conversation as context, and has said none of it.
  if (inherited && rollout.history?.ownOrdinal !== undefined) return [];
  for (const event of events) {
    event.at = at;
    if (inherited) event.inherited = true;
  }
  return events;
}

/** A record has no id of its own, so it is known by its time and by whatever tells it from others of that instant. */
function identityOf(record: Json): string | undefined {
  const { type, role, call_id, response_id, turn_id, message, info, item } = asObject(record.payload);
  // These may be skipped unread, so they must leave no trace.
  if (record.type === 'world_state' || type === 'reasoning' || role === 'developer') return undefined;
  const mark =
    record.ordinal ??
    call_id ??
    response_id ??
    (item === undefined ? turn_id : asObject(item).id) ??
    asText(message)?.slice(0, 100) ??
    asObject(asObject(info).total_token_usage).total_tokens;
  const time = asText(record.timestamp);
  return time && mark !== undefined ? `${time} ${asText(type) ?? asText(record.type)} ${idOf(mark)}` : undefined;
}

export function opensRollout(record: Json): boolean {
  return (
    isBareHeader(record) ||
    (isObject(record.payload) &&
      /^(session_meta|turn_context|response_item|event_msg)$/.test(asText(record.type) ?? ''))
  );
}

const SKIPPABLE_LINE =
  /^\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"(?:world_state","payload":\{|response_item","payload":\{"type":"(?:reasoning"|message",(?:"id":"[^"]*",)?"role":"developer"))/;

export function skips(opening: string): boolean {
  return SKIPPABLE_LINE.test(opening);
}
