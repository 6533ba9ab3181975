// The shapes of stream-json. Its types require many fields that no transcript holds; those get the emptiest value allowed.
import { tokensInRow } from '../../session/row.ts';
import type { Meta, Tokens } from '../../session/events.ts';
import type { Json } from '../../store/json.ts';
import type { RecordSummary } from './steps.ts';
import { COMMON_TOOLS, type ToolUse } from './tools.ts';

const PERMISSION_MODES = ['acceptEdits', 'bypassPermissions', 'plan', 'dontAsk', 'auto'];

export function initMessage({ cwd = '', model = '', version = '', approvalMode = '', tools = [] }: Meta): Json {
  return {
    type: 'system',
    subtype: 'init',
    cwd,
    model,
    tools: [...new Set([...COMMON_TOOLS, ...tools])],
    permissionMode: PERMISSION_MODES.includes(approvalMode) ? approvalMode : 'default',
    claude_code_version: version,
    apiKeySource: 'none',
    output_style: 'default',
    mcp_servers: [],
    slash_commands: [],
    skills: [],
    plugins: [],
  };
}

export function assistantMessage(id: string, block: Json, model = ''): Json {
  const unknown = { stop_reason: null, stop_sequence: null, stop_details: null, container: null, diagnostics: null };
  const message = { id, type: 'message', role: 'assistant', model, content: [block], usage: usageOf({}) };
  return { type: 'assistant', message: { ...message, ...unknown, context_management: null }, parent_tool_use_id: null };
}

export function userMessage(block: Json): Json {
  return { type: 'user', message: { role: 'user', content: [block] }, parent_tool_use_id: null };
}

export function resultMessage(summary: RecordSummary, declined: readonly ToolUse[]): Json {
  const { exitReason, error, timing, tokens, cost } = summary;
  const failed = exitReason !== undefined && exitReason !== 'success';
  return {
    type: 'result',
    subtype: failed ? 'error_during_execution' : 'success',
    is_error: failed,
    exit_reason: exitReason ?? null,
    ...(failed && { errors: [error ?? exitReason] }),
    result: summary.reply,
    num_turns: summary.turns,
    duration_ms: summary.durationMs ?? 0,
    ...(timing && { first_response_ms: timing.firstResponseMs ?? null, longest_silence_ms: timing.longestSilenceMs }),
    // The types allow no blank in `usage` or `total_cost_usd`, so `tokens` and `cost_usd` say what is really known.
    tokens: tokensInRow(tokens),
    cost_usd: cost?.usd ?? null,
    cost_estimated: cost?.estimated ?? null,
    usage: usageOf(tokens ?? {}),
    total_cost_usd: cost?.usd ?? 0,
    todos: summary.todos,
    permission_denials: declined.map(({ id, name, input }) => ({
      tool_name: name,
      tool_use_id: id,
      tool_input: input,
    })),
    duration_api_ms: 0,
    stop_reason: null,
    modelUsage: {},
  };
}

/** Here `input_tokens` leaves out what was read from the cache or written to it. */
function usageOf({ input = 0, cached = 0, cacheWrite = 0, output = 0, reasoning = 0 }: Tokens): Json {
  return {
    input_tokens: Math.max(0, input - cached - cacheWrite),
    cache_read_input_tokens: cached,
    cache_creation_input_tokens: cacheWrite,
    output_tokens: output,
    output_tokens_details: { thinking_tokens: reasoning },
    cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 0 },
    server_tool_use: { web_fetch_requests: 0, web_search_requests: 0 },
    service_tier: 'standard',
    speed: 'standard',
    inference_geo: '',
    iterations: [],
    fallback_credit: null,
  };
}
