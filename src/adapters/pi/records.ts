// Pi appends one record a message, each whole. They form a tree, and every branch was paid for, so all are read in order.
import type { Action, SessionEvent } from '../../session/events.ts';
import { contextWindowOf } from '../../session/pricing/prices.ts';
import { asList, asNumber, asObject, asObjects, asText, asTime, isObject, type Json } from '../../store/json.ts';
import { diffOf, lineRange, namedTool, questionsFrom, todosFrom, writeAction } from '../shared/actions.ts';
import { textOf } from '../shared/content.ts';
import { sumOf } from '../shared/growth.ts';
import { isRepeat, type SeenRecords } from '../shared/repeats.ts';
import { OUTPUT_LIMIT_ERROR } from '../shared/turn.ts';
import { typedWords } from '../shared/typed.ts';
import { idInPath } from './store.ts';

export interface PiState {
  seen: SeenRecords;
  /** A fork copies its parent's records with their times, so all that is older than this is a copy. */
  forkedAt?: number;
  /** The id of the last record, if it is a reply that failed or was cut off. */
  failedId?: string;
  /** A request has failed and is being tried again. If the user cancels that, nothing is written. */
  isRetrying?: boolean;
}

const IGNORED_TYPES = new Set(['thinking_level_change', 'custom', 'custom_message', 'label']);
const MCP_TOOL = /^mcp__(.+?)__(.+)$/;
const EXIT_CODE = /\n*Command exited with code (\d+)$/;
/** Extensions refuse a call in words of their own. */
const REFUSAL = /^[^\n]{0,80}\b(blocked|denied|rejected|declined) by (the )?user/i;
const ABORT_ERROR = /^(This operation|Request) was aborted/;
const SKILL = /^<skill name="([^"]+)"[^]*?<\/skill>\s*/;
const ATTACHED_FILE = /^<file name="[^"]+">[^]*?<\/file>\s*/gm;

export function read(record: Json, state: PiState): SessionEvent[] {
  const at = asTime(record.timestamp);
  // An id is only eight digits, so it is unique only together with its time.
  if (isRepeat(state.seen, record.id === undefined ? undefined : `${asText(record.id)} ${at}`, at)) return [];
  const isCopy = at !== undefined && at < (state.forkedAt ?? 0);
  return eventsOf(record, state).map((event) =>
    isCopy ? { ...event, inherited: event.kind !== 'meta' } : { ...event, at },
  );
}

function eventsOf(record: Json, state: PiState): SessionEvent[] {
  const type = asText(record.type) ?? '';
  switch (type) {
    case 'session': {
      const parent = asText(record.parentSession ?? record.branchedFrom);
      if (parent) state.forkedAt = asTime(record.timestamp);
      return [{ kind: 'meta', id: asText(record.id), cwd: asText(record.cwd), forkedFrom: parent && idInPath(parent) }];
    }
    case 'message': {
      const message = asObject(record.message);
      state.failedId =
        message.stopReason === 'error' || message.stopReason === 'length' ? asText(record.id) : undefined;
      state.isRetrying = false;
      return readMessage(message);
    }
    case 'context_edit':
      // Pi takes a failed reply out of the context in order to try again.
      if (state.failedId === undefined || record.targetId !== state.failedId) return [];
      state.isRetrying = true;
      return [{ kind: 'turn', phase: 'started' }];
    case 'model_change':
      return modelMeta(asText(record.modelId), record.provider);
    case 'session_info':
      return [{ kind: 'meta', title: asText(record.name) }];
    case 'compaction':
      return [...readUsage(record, 'aside'), { kind: 'compaction' }];
    case 'usage':
    case 'branch_summary':
      return readUsage(record, 'aside');
    default:
      return IGNORED_TYPES.has(type) ? [] : [{ kind: 'unknown', type }];
  }
}

function readMessage(message: Json): SessionEvent[] {
  switch (message.role) {
    case 'user': {
      const text = typedWords(textOf(message.content).replace(SKILL, '/skill:$1 ').replace(ATTACHED_FILE, ''));
      return [text ? { kind: 'prompt', text } : { kind: 'turn', phase: 'started' }];
    }
    case 'assistant':
      return readReply(message);
    case 'toolResult':
      return readResult(message);
    default:
      return [];
  }
}

function modelMeta(model: string | undefined, provider: unknown): SessionEvent[] {
  return model ? [{ kind: 'meta', model, contextWindow: windowOf(model, provider) }] : [];
}

/** Pi gives OpenAI's models less than their whole window. The figures are from the catalogue in Pi 1.10. */
function windowOf(model: string, provider: unknown): number | undefined {
  if (provider === 'openai-codex') return /^gpt-6\.(1-|2-sol)/.test(model) ? 500_000 : 272_000;
  const isNarrowed = provider === 'openai' && /^gpt-(5\.[45]|[\d.]+-(luna|sol|terra|astra))$/.test(model);
  return isNarrowed ? 272_000 : contextWindowOf(model);
}

function readReply(message: Json): SessionEvent[] {
  const text = textOf(message.content).trim();
  const events = [...modelMeta(asText(message.model), message.provider), ...readUsage(message, 'own')];
  if (text) events.push({ kind: 'reply', text });
  // The calls of a reply that was cut short are never run.
  if (message.stopReason === 'aborted' || ABORT_ERROR.test(asText(message.errorMessage) ?? ''))
    return [...events, { kind: 'turn', phase: 'interrupted' }];
  if (message.stopReason === 'error')
    return [...events, { kind: 'turn', phase: 'failed', error: asText(message.errorMessage) }];
  const calls = asObjects(message.content).flatMap((part) => (part.type === 'toolCall' ? callEvent(part) : []));
  if (calls.length > 0) return [...events, ...calls];
  const error = message.stopReason === 'length' ? OUTPUT_LIMIT_ERROR : undefined;
  return [...events, { kind: 'turn', phase: error ? 'failed' : 'completed', error }];
}

/** An `aside` is a request outside the session's own context, such as a summary's. */
function readUsage(holder: Json, role: 'own' | 'aside'): SessionEvent[] {
  const usage = asObject(holder.usage);
  const [cached, cacheWrite] = [asNumber(usage.cacheRead), asNumber(usage.cacheWrite)];
  const input = sumOf(asNumber(usage.input), cached, cacheWrite);
  const output = asNumber(usage.output);
  if (!input && !output) return [];
  return [
    {
      kind: 'usage',
      model: asText(holder.model),
      tokens: { input, cached, cacheWrite, output, reasoning: asNumber(usage.reasoning) },
      request: role === 'own' ? { contextTokens: input ?? 0 } : undefined,
      billing: { usd: asNumber(asObject(usage.cost).total) },
    },
  ];
}

function callEvent(call: Json): SessionEvent {
  const action = actionOf(asText(call.name) ?? '', asObject(call.arguments));
  // Pi itself never asks, but an extension may.
  const asks = action.type === 'shell' || action.type === 'edit' ? 'possibly' : undefined;
  return { kind: 'call', id: asText(call.id) ?? '', action, asks, isPlanUpdate: call.name === 'todo' || undefined };
}

/** Questions, subagents and todos come from extensions. These are the tools of those that Pi ships as examples. */
function actionOf(name: string, input: Json): Action {
  const text = (field: string): string => asText(input[field]) ?? '';
  switch (name) {
    case 'bash':
      return { type: 'shell', command: text('command') };
    case 'read':
      return { type: 'read', path: text('path'), lines: lineRange(asNumber(input.offset), asNumber(input.limit)) };
    case 'edit': {
      const diffs = asObjects(input.edits ?? [input]).map((edit) =>
        diffOf(asText(edit.oldText) ?? '', asText(edit.newText) ?? ''),
      );
      return { type: 'edit', changes: [{ change: 'update', path: text('path'), diff: diffs.join('\n@@\n') }] };
    }
    case 'write':
      return writeAction(text('path'), text('content'));
    case 'grep':
    case 'find':
      return { type: 'search', query: text('pattern'), path: asText(input.path) };
    case 'question':
    case 'questionnaire': {
      const questions = asObjects(input.questions ?? [input]).map((each) => ({ question: each.prompt, ...each }));
      return { type: 'question', questions: questionsFrom(questions) };
    }
    case 'subagent': {
      const tasks = asObjects(input.tasks ?? input.chain ?? [input]).flatMap(({ task }) => asText(task) ?? []);
      return tasks.length > 0 ? { type: 'delegate', task: tasks.join('; ') } : { type: 'other', name, input };
    }
    default:
      return namedTool(name, input, MCP_TOOL);
  }
}

function readResult(message: Json): SessionEvent[] {
  const text = textOf(message.content);
  const failed = message.isError === true;
  const exit = failed ? EXIT_CODE.exec(text) : null;
  const result: SessionEvent = {
    kind: 'result',
    id: asText(message.toolCallId) ?? '',
    outcome: !failed ? 'ok' : !exit && REFUSAL.test(text) ? 'declined' : 'failed',
    exitCode: exit ? Number(exit[1]) : message.toolName === 'bash' && !failed ? 0 : undefined,
    output: text.slice(0, exit?.index).replace(/^\(no output\)$/, ''),
  };
  const { todos } = asObject(message.details);
  if (!Array.isArray(todos)) return [result, ...readUsage(message, 'aside')];
  const items = asList(todos)
    .filter(isObject)
    .map((todo) => ({ status: todo.done ? 'done' : 'pending', ...todo }));
  return [result, { kind: 'plan', todos: todosFrom(items, 'text') }];
}
