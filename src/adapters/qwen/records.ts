// Qwen Code puts Gemini's messages in records like Claude Code's. No record ends a turn: a reply with no call does.
import type { Source } from '../../machine/source/source.ts';
import type { Action, Asks, SessionEvent } from '../../session/events.ts';
import { contextWindowOf } from '../../session/pricing/prices.ts';
import { asNumber, asObject, asObjects, asText, asTime, isObject, type Json, parseJson } from '../../store/json.ts';
import { lineRange, namedTool, questionsFrom, replaceAction, todosFrom, writeAction } from '../shared/actions.ts';
import { textOf, textsOf } from '../shared/content.ts';
import { isRepeat, type SeenRecords } from '../shared/repeats.ts';
import { readSmallFile } from '../shared/small-file.ts';
import { typedWords } from '../shared/typed.ts';
import { subagentMetaOf } from './store.ts';

export interface QwenState {
  seen: SeenRecords;
  /** A subagent's records name no model. The file beside them does. */
  model?: string;
  /** The folder, branch and version that the last record gave, joined. Every record repeats them. */
  envelope?: string;
  /** The model's answer came whole. A reply that is written without that was cut short. */
  isAnswered?: boolean;
  /** Why the latest request failed, until the conversation goes on. */
  failure?: string;
}

const MCP_TOOL = /^mcp__(.+?)__(.+)$/;
/** The conversation's own requests. Those for titles, suggestions and summaries are named otherwise. */
const TURN_PROMPT_ID = /^[\w-]+#{8}\d+$/;
/** What the model is told of a command. A subagent's result has only this. */
const SHELL_REPORT = /^Command: [^]*?\nOutput: ([^]*)\nError: .*\nExit Code: (\S+)/;
const ASKS: Partial<Record<Action['type'], Asks>> = {
  shell: 'possibly',
  edit: 'possibly',
  mcp: 'possibly',
  web: 'possibly',
  delegate: 'possibly',
};

export async function open({ path }: { path: string }, source: Source): Promise<QwenState> {
  const metaFile = subagentMetaOf(path);
  const meta = asObject(parseJson(metaFile && (await readSmallFile(source, metaFile))));
  return { seen: { hashes: [] }, model: asText(asObject(meta.persistedCliFlags).model) };
}

export function read(record: Json, state: QwenState): SessionEvent[] {
  const at = asTime(record.timestamp);
  if (isRepeat(state.seen, record.uuid === undefined ? undefined : `${asText(record.uuid)} ${at}`, at)) return [];
  // A branch marks each record that it copied.
  const forkedFrom = asText(asObject(record.forkedFrom).sessionId);
  const events = [...readEnvelope(record, forkedFrom, state), ...eventsOf(record, state)];
  return events.map((event) => (forkedFrom ? { ...event, inherited: event.kind !== 'meta' } : { ...event, at }));
}

function readEnvelope(record: Json, forkedFrom: string | undefined, state: QwenState): SessionEvent[] {
  const meta = {
    cwd: asText(record.cwd),
    branch: asText(record.gitBranch),
    version: asText(record.version),
    forkedFrom,
  };
  const envelope = Object.values(meta).join('\n');
  if (envelope === state.envelope) return [];
  state.envelope = envelope;
  return [{ kind: 'meta', ...meta }];
}

function eventsOf(record: Json, state: QwenState): SessionEvent[] {
  const parts = asObjects(asObject(record.message).parts);
  const payload = asObject(record.systemPayload);
  // Some versions file a tool's result as the user's message.
  switch (parts[0]?.functionResponse ? 'tool_result' : record.type) {
    case 'user':
      return readPrompt(record, parts, state);
    case 'assistant':
      return readReply(record, parts, state);
    case 'tool_result':
      return parts.flatMap((part) => readResult(asObject(part.functionResponse), asObject(record.toolCallResult)));
    case 'system':
      return readSystem(record.subtype, payload, state);
    default:
      return [{ kind: 'unknown', type: asText(record.type) ?? '' }];
  }
}

function readPrompt(record: Json, parts: Json[], state: QwenState): SessionEvent[] {
  // Timers, goals and finished tasks start turns too. `displayText` is what was typed, before files were put in.
  const isTyped = record.provenance === undefined || record.provenance === 'real_user' || record.isSidechain === true;
  const texts = textsOf(asObject(record.systemPayload).displayText ?? parts);
  const text = isTyped ? texts.map(typedWords).find(Boolean) : undefined;
  const said: SessionEvent = text ? { kind: 'prompt', text } : { kind: 'turn', phase: 'started' };
  // A prompt that was typed during a turn can be written after the failure of the request that carried it.
  const error = record.subtype === 'mid_turn_user_message' ? state.failure : undefined;
  state.failure = error;
  return error === undefined ? [said] : [said, { kind: 'turn', phase: 'failed', error }];
}

function readReply(record: Json, parts: Json[], state: QwenState): SessionEvent[] {
  state.failure = undefined;
  const model = asText(record.model) ?? state.model;
  const events: SessionEvent[] = [
    { kind: 'meta', model, contextWindow: asNumber(record.contextWindowSize) ?? contextWindowOf(model) },
  ];
  const usage = asObject(record.usageMetadata);
  const input = asNumber(usage.promptTokenCount);
  if (input !== undefined) {
    const [cached, output, reasoning] = [
      usage.cachedContentTokenCount,
      usage.candidatesTokenCount,
      usage.thoughtsTokenCount,
    ].map(asNumber);
    events.push({
      kind: 'usage',
      model,
      tokens: { input, cached, output, reasoning },
      request: { contextTokens: input },
    });
  }
  const text = textOf(parts.filter(({ thought }) => !thought)).trim();
  if (text) events.push({ kind: 'reply', text });
  const calls = parts.flatMap(({ functionCall }) => (isObject(functionCall) ? callEvent(functionCall) : []));
  const isWhole = input !== undefined || state.isAnswered || record.isSidechain === true;
  state.isAnswered = false;
  // A subagent writes a reply's tokens first, and its calls after.
  return calls.length > 0 || (record.isSidechain === true && !text)
    ? [...events, ...calls]
    : [...events, { kind: 'turn', phase: isWhole ? 'completed' : 'interrupted' }];
}

function readSystem(subtype: unknown, payload: Json, state: QwenState): SessionEvent[] {
  if (subtype === 'custom_title') return [{ kind: 'meta', title: asText(payload.customTitle) }];
  if (subtype === 'chat_compression')
    return [{ kind: 'compaction', contextTokens: asNumber(asObject(payload.info).newTokenCount) }];
  const event = asObject(payload.uiEvent);
  // A subagent's requests are logged here too, and counted in its own transcript.
  if (subtype !== 'ui_telemetry' || event.subagent_id !== undefined) return [];
  const isOwn = TURN_PROMPT_ID.test(asText(event.prompt_id) ?? '');
  if (event['event.name'] === 'qwen-code.api_error' && isOwn) {
    const wasCancelled = /abort/i.test(asText(event.error_type) ?? '');
    state.failure = wasCancelled ? undefined : asText(event.error_message);
    return [{ kind: 'turn', phase: wasCancelled ? 'interrupted' : 'failed', error: asText(event.error_message) }];
  }
  if (event['event.name'] !== 'qwen-code.api_response') return [];
  if (isOwn) {
    state.isAnswered = true;
    state.failure = undefined;
    return [];
  }
  const [input, cached, output, reasoning] = ['input', 'cached_content', 'output', 'thoughts'].map((kind) =>
    asNumber(event[`${kind}_token_count`]),
  );
  return [{ kind: 'usage', model: asText(event.model), tokens: { input, cached, output, reasoning } }];
}

function callEvent(call: Json): SessionEvent {
  const args = asObject(call.args);
  // `tool_call` reaches the tools that were left out of the prompt.
  const inner = typeof args.arguments === 'string' ? parseJson(args.arguments) : args.arguments;
  const [name, input] = call.name === 'tool_call' ? [args.name, asObject(inner)] : [call.name, args];
  const action = actionOf(asText(name) ?? '', input);
  const reason = action.type === 'shell' ? asText(input.description) : undefined;
  return {
    kind: 'call',
    id: asText(call.id) ?? '',
    action,
    asks: ASKS[action.type],
    reason,
    isPlanUpdate: name === 'todo_write' || undefined,
  };
}

function actionOf(name: string, args: Json): Action {
  const text = (field: string): string => asText(args[field]) ?? '';
  const path = text('file_path') || text('absolute_path');
  switch (name) {
    case 'run_shell_command':
      return { type: 'shell', command: text('command'), cwd: asText(args.directory) };
    case 'read_file':
      return { type: 'read', path, lines: lineRange((asNumber(args.offset) ?? 0) + 1, asNumber(args.limit)) };
    case 'edit':
      return text('old_string')
        ? replaceAction(path, text('old_string'), text('new_string'))
        : writeAction(path, text('new_string'));
    case 'write_file':
      return writeAction(path, text('content'));
    case 'glob':
    case 'grep_search':
      return { type: 'search', query: text('pattern'), path: asText(args.path) };
    case 'web_search':
      return { type: 'web', mode: 'search', target: text('query') };
    case 'web_fetch':
      return { type: 'web', mode: 'fetch', target: text('url') };
    case 'agent':
    case 'task':
      return { type: 'delegate', task: text('description') || text('prompt') };
    case 'ask_user_question':
      return { type: 'question', questions: questionsFrom(args.questions) };
    case 'exit_plan_mode':
      return { type: 'proposal', text: text('plan') };
    default:
      return namedTool(name, args, MCP_TOOL);
  }
}

function readResult(response: Json, { status, executionStatus, resultDisplay }: Json): SessionEvent[] {
  const id = asText(response.id);
  if (id === undefined) return [];
  const { output, error } = asObject(response.response);
  const display = asObject(resultDisplay);
  const report = SHELL_REPORT.exec(asText(output ?? error) ?? '');
  const exitCode = asNumber(display.exitCode ?? Number(report?.[2]));
  const wasRefused = status === 'cancelled' && executionStatus !== 'cancelled';
  const outcome = wasRefused ? 'declined' : error !== undefined || status === 'error' || exitCode ? 'failed' : 'ok';
  const events: SessionEvent[] = [
    { kind: 'result', id, outcome, exitCode, output: asText(display.output ?? report?.[1] ?? output ?? error) ?? '' },
  ];
  if (Array.isArray(display.todos)) events.push({ kind: 'plan', todos: todosFrom(display.todos, 'content') });
  // The model is not asked again after a refusal or an interrupt.
  if (status === 'cancelled') events.push({ kind: 'turn', phase: 'interrupted' });
  return events;
}
