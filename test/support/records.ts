// Builds small transcripts of each vendor in code, for tests that vary one record at a time.
import { toRows } from '../../src/session/row.ts';
import { jsonLines, sourceWith, statesOn } from './fleet.ts';

const ID = '11111111-1111-4111-8111-111111111111';
const cwd = '/home/dev/shop';
let count = 0;
const now = () => new Date(Date.parse('2026-12-01T10:00Z') + 100 * ++count).toISOString();

/** The session that these records make, with its row. `files` are others in the user's home. */
export async function sessionOf(vendor, records, files = {}) {
  const states = await statesOn(sourceWith({ [vendor.path]: jsonLines(records.flat(3)), ...files }));
  return { session: states[0].session, row: toRows(states)[0] };
}

const claudeRecord = (type, more) => ({ type, uuid: `u${count}`, timestamp: now(), cwd, sessionId: ID, ...more });
const claudeReply = (content, usage = {}, message = {}, more = {}) =>
  claudeRecord('assistant', {
    message: {
      id: `m${count}`,
      model: 'claude-sonnet-4-6',
      content,
      stop_reason: content[0].type === 'text' ? 'end_turn' : 'tool_use',
      usage: { input_tokens: 1000, output_tokens: 10, ...usage },
      ...message,
    },
    ...more,
  });

export const claude = {
  path: `.claude/projects/-home-dev-shop/${ID}.jsonl`,
  record: claudeRecord,
  start: () => [],
  prompt: (content) => [claudeRecord('user', { message: { content } })],
  call: (id, input, name = 'Bash') =>
    claudeReply([{ type: 'tool_use', id, name, input: name === 'Bash' ? { command: input } : input }]),
  result: (id, content) =>
    claudeRecord('user', { message: { content: [{ type: 'tool_result', tool_use_id: id, content }] } }),
  reply: (text, usage?, message?, more?) => [claudeReply([{ type: 'text', text }], usage, message, more)],
  compaction: (postTokens?) => [
    claudeRecord('system', { subtype: 'compact_boundary', compactMetadata: { postTokens } }),
  ],
};

const codexRecord = (type, payload) => ({ timestamp: now(), type, payload });
const codexEvent = (type, more) => codexRecord('event_msg', { type, ...more });
const codexCounts = (input) => ({ input_tokens: input, output_tokens: 10, total_tokens: input + 10 });
let codexTotal = 0;

export const codex = {
  path: `.codex/sessions/2026/12/01/rollout-2026-12-01T10-00-00-${ID}.jsonl`,
  record: codexRecord,
  event: codexEvent,
  start: (model = 'gpt-5.4') => [codexRecord('session_meta', { id: ID, cwd }), codexRecord('turn_context', { model })],
  prompt: (message) => [codexEvent('task_started', { turn_id: `t${count}` }), codexEvent('user_message', { message })],
  call: (call_id, cmd) =>
    codexRecord('response_item', {
      type: 'function_call',
      name: 'exec_command',
      call_id,
      arguments: JSON.stringify({ cmd }),
    }),
  result: (call_id, output) =>
    codexRecord('response_item', { type: 'function_call_output', call_id, output: `Exit code: 0\nOutput:\n${output}` }),
  reply: (message, input = 1000, total = (codexTotal += input)) => [
    codexEvent('agent_message', { message }),
    codexEvent('token_count', {
      info: {
        total_token_usage: codexCounts(total),
        last_token_usage: codexCounts(input),
        model_context_window: 500_000,
      },
    }),
    codexEvent('task_complete', { turn_id: `t${count}` }),
  ],
  compaction: () => [codexRecord('compacted', { message: '' })],
};

const copilotRecord = (type, data = {}) => ({ type, data, id: `e${count}`, timestamp: now() });

export const copilot = {
  path: `.copilot/session-state/${ID}/events.jsonl`,
  record: copilotRecord,
  start: () => [copilotRecord('session.start', { context: { cwd } })],
  prompt: (content) => [copilotRecord('user.message', { content })],
  call: (toolCallId, command) =>
    copilotRecord('tool.execution_start', { toolCallId, toolName: 'bash', arguments: { command } }),
  result: (toolCallId, output) =>
    copilotRecord('tool.execution_complete', {
      toolCallId,
      result: { content: `${output}\n<exited with exit code 0>` },
    }),
  reply: (content, outputTokens = 10) => [
    copilotRecord('assistant.message', { content, outputTokens }),
    copilotRecord('assistant.turn_end'),
  ],
  compaction: (data = {}) => [copilotRecord('session.compaction_complete', data)],
};

const geminiRecord = (type, more) => ({ id: `g${count}`, timestamp: now(), type, ...more });

export const gemini = {
  path: '.gemini/tmp/shop/chats/session-2026-12-01T10-00-11111111.jsonl',
  start: () => [{ sessionId: ID, projectHash: 'x', startTime: now() }],
  prompt: (text) => [geminiRecord('user', { content: [{ text }] })],
  reply: (content) => [
    geminiRecord('gemini', { content, model: 'gemini-2.5-pro', tokens: { input: 1000, output: 10 } }),
  ],
  compaction: () => [
    geminiRecord('gemini', { content: [{ text: 'Got it. Thanks for the additional context!' }] }),
    { $patch: {} },
  ],
};

const grokRecord = (sessionUpdate, more) => ({
  params: { update: { sessionUpdate, ...more }, _meta: { eventId: `k${count}`, agentTimestampMs: Date.parse(now()) } },
});

export const grok = {
  path: `.grok/sessions/%2Fhome%2Fdev%2Fshop/${ID}/updates.jsonl`,
  record: grokRecord,
  start: () => [],
  prompt: (text) => [grokRecord('user_message_chunk', { content: { type: 'text', text }, _meta: { promptIndex: 0 } })],
  call: (toolCallId, command) =>
    grokRecord('tool_call', { toolCallId, title: 'run_terminal_command', rawInput: { command } }),
  result: (toolCallId, output_for_prompt) =>
    grokRecord('tool_call_update', { toolCallId, status: 'completed', rawOutput: { output_for_prompt } }),
  reply: (text) => [
    grokRecord('agent_message_chunk', { content: { text } }),
    grokRecord('turn_completed', { usage: { inputTokens: 1000, outputTokens: 10 } }),
  ],
  compaction: () => [grokRecord('auto_compact_completed', {})],
};

const piRecord = (type, more) => ({ type, id: `p${count}`, timestamp: now(), ...more });
const piMessage = (role, more) => piRecord('message', { message: { role, ...more } });
const piReply = (content, more) =>
  piMessage('assistant', { content, model: 'claude-sonnet-4-6', usage: { input: 1000, output: 10 }, ...more });

export const pi = {
  path: `.pi/agent/sessions/--home-dev-shop--/2026-12-01T10-00-00-000Z_${ID}.jsonl`,
  record: piRecord,
  start: () => [piRecord('session', { id: ID, cwd })],
  prompt: (content) => [piMessage('user', { content })],
  call: (id, command) => piReply([{ type: 'toolCall', id, name: 'bash', arguments: { command } }]),
  result: (toolCallId, content) => piMessage('toolResult', { toolCallId, toolName: 'bash', content }),
  reply: (text, more?) => [piReply([{ type: 'text', text }], { stopReason: 'stop', ...more })],
  compaction: () => [piRecord('compaction', {})],
};

const qwenRecord = (type, parts, more = {}) => ({
  type,
  uuid: `q${count}`,
  timestamp: now(),
  cwd,
  message: { parts },
  ...more,
});
const qwenReply = (part) =>
  qwenRecord('assistant', [part], { usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 10 } });

export const qwen = {
  path: `.qwen/projects/-home-dev-shop/chats/${ID}.jsonl`,
  record: qwenRecord,
  start: () => [],
  prompt: (text, more?) => [qwenRecord('user', [{ text }], more)],
  call: (id, command) => qwenReply({ functionCall: { id, name: 'run_shell_command', args: { command } } }),
  result: (id, output) => qwenRecord('tool_result', [{ functionResponse: { id, response: { output } } }]),
  reply: (text) => [qwenReply({ text })],
  compaction: () => [qwenRecord('system', [], { subtype: 'chat_compression' })],
};

const kimiRecord = (type, more = {}) => ({ type, time: Date.parse(now()), ...more });
const kimiStep = (type, more) => kimiRecord('context.append_loop_event', { event: { type, ...more } });

export const kimi = {
  path: `.kimi-code/sessions/wd_shop_1/session_${ID}/agents/main/wire.jsonl`,
  record: kimiRecord,
  step: kimiStep,
  start: () => [kimiRecord('metadata')],
  prompt: (text) => [kimiRecord('turn.prompt', { input: [{ text }], origin: { kind: 'user' } })],
  reply: (text) => [kimiStep('content.part', { part: { text } }), kimiRecord('turn.ended', { reason: 'completed' })],
};
