// Kimi Code logs turns, requests and answers, so its transcript alone says what it is doing. Much is logged twice.
import type { Source } from '../../machine/source/source.ts';
import type { Action, SessionEvent, TurnPhase } from '../../session/events.ts';
import { contextWindowOf } from '../../session/pricing/prices.ts';
import { asNumber, asObject, asText, type Json, parseJson } from '../../store/json.ts';
import { lineRange, namedTool, questionsFrom, replaceAction, todosFrom, writeAction } from '../shared/actions.ts';
import { textOf } from '../shared/content.ts';
import { sumOf } from '../shared/growth.ts';
import { keepLatest } from '../shared/latest.ts';
import { readSmallFile } from '../shared/small-file.ts';
import { typedWords } from '../shared/typed.ts';
import { stateFileOf } from './store.ts';

export interface KimiState {
  /** A fork copies its parent's records with their times, so all that is older than this is a copy. */
  createdAt?: number;
  cwd?: string;
  /** Usage names a model by the user's alias. The request before it gives the real name. */
  model?: string;
  modelAlias?: string;
  /** Older versions write no `turn.ended`. Until one is seen, a last step or a cancellation ends a turn. */
  recordsTurnEnds?: boolean;
  /** The latest requests for approval. Each comes before its call, which follows whatever the answer is. */
  approvals: { id: string; callId: string; isRefused?: boolean }[];
}

const MAX_APPROVALS = 32;
const MCP_TOOL = /^mcp__(.+?)__(.+)$/;
const EXIT_CODE = /\n?Command failed with exit code: (\d+)\.?$/;
const TURN_ENDS: Record<string, TurnPhase> = { cancelled: 'interrupted', failed: 'failed' };
/** These repeat other records, or hold only the vendor's prompt and tool manuals. */
const SKIPPED_TYPE = /^\{"type":"(llm\.tools_snapshot|context\.append_message|mcp\.tools_discovered)"/;
const IGNORED_TYPE =
  /^(forked$|(agent|config|context|cron|file_history|full_compaction|goal|interruptionReminder|llm|mcp|permission|plan|plugin|prompt|runtime|subagent|task|token_counting|tools|turn|\w+_mode)\.)/;

export async function open({ path }: { path: string }, source: Source): Promise<KimiState> {
  const { cwd, createdAt } = asObject(parseJson(await readSmallFile(source, stateFileOf(path))));
  return { cwd: asText(cwd), createdAt: asNumber(createdAt), approvals: [] };
}

export const skips = (opening: string): boolean => SKIPPED_TYPE.test(opening);

export function read(record: Json, state: KimiState): SessionEvent[] {
  const at = asNumber(record.time ?? record.created_at);
  const isCopy = at !== undefined && at < (state.createdAt ?? 0);
  return eventsOf(record, state).map((event) =>
    isCopy ? { ...event, inherited: event.kind !== 'meta' } : { ...event, at },
  );
}

function eventsOf(record: Json, state: KimiState): SessionEvent[] {
  const type = asText(record.type) ?? '';
  switch (type) {
    case 'metadata':
      return [{ kind: 'meta', cwd: state.cwd }];
    case 'profile.bind':
      return [{ kind: 'meta', cwd: asText(asObject(record.environmentDisclosure).cwd) }];
    case 'config.update':
      return [{ kind: 'meta', cwd: asText(record.cwd) || undefined }];
    case 'permission.set_mode':
      return [{ kind: 'meta', approvalMode: asText(record.mode) }];
    case 'turn.prompt':
      return [{ kind: 'turn', phase: 'started' }, ...readPrompt(record)];
    case 'turn.steer':
      return readPrompt(record);
    case 'turn.cancel':
      return state.recordsTurnEnds || record.target === 'queued' ? [] : [{ kind: 'turn', phase: 'interrupted' }];
    case 'turn.ended': {
      state.recordsTurnEnds = true;
      const phase = TURN_ENDS[asText(record.reason) ?? ''];
      return [
        {
          kind: 'turn',
          phase: typeof phase === 'string' ? phase : 'completed',
          error: asText(asObject(record.error).message),
        },
      ];
    }
    case 'llm.request':
      state.model = asText(record.model);
      state.modelAlias = asText(record.modelAlias);
      return [{ kind: 'meta', model: state.model, contextWindow: contextWindowOf(state.model) }];
    case 'usage.record':
      return readUsage(record, state);
    case 'context.append_loop_event':
      return readStep(asObject(record.event), state);
    case 'context.apply_compaction':
      return [{ kind: 'compaction', contextTokens: asNumber(record.tokensAfter) }];
    case 'interaction.request':
      return record.kind === 'approval' ? readRequest(record, state) : [];
    case 'interaction.resolved': {
      const approval = state.approvals.find(({ id }) => id === record.id);
      if (approval) approval.isRefused = asObject(record.response).decision !== 'approved';
      return approval ? [{ kind: 'approval', id: approval.callId, phase: 'resolved' }] : [];
    }
    case 'tools.update_store':
      return record.key === 'todo' ? [{ kind: 'plan', todos: todosFrom(record.value, 'title') }] : [];
    default:
      return IGNORED_TYPE.test(type) ? [] : [{ kind: 'unknown', type }];
  }
}

/** Timers, hooks and finished tasks start turns too. A subagent's task stands for its prompt. */
function readPrompt(record: Json): SessionEvent[] {
  const origin = asObject(record.origin);
  const command = [origin.skillName ?? origin.commandName, origin.skillArgs ?? origin.commandArgs].flatMap(
    (word) => asText(word) ?? [],
  );
  const isTyped = origin.kind === 'user' || origin.name === 'subagent';
  const text =
    origin.trigger === 'user-slash' ? `/${command.join(' ')}` : isTyped ? typedWords(textOf(record.input)) : '';
  return text ? [{ kind: 'prompt', text: text.trim() }] : [];
}

function readUsage(record: Json, state: KimiState): SessionEvent[] {
  // Older versions log no requests, so the alias is all that is known of the model.
  const model = state.model ?? asText(record.model);
  const usage = asObject(record.usage);
  const [cached, cacheWrite] = [asNumber(usage.inputCacheRead), asNumber(usage.inputCacheCreation)];
  const input = sumOf(asNumber(usage.inputOther), cached, cacheWrite);
  const request = record.usageScope === 'turn' ? { contextTokens: input ?? 0 } : undefined;
  const tokens = { input, cached, cacheWrite, output: asNumber(usage.output) };
  return [
    { kind: 'meta', model },
    { kind: 'usage', model, tokens, request },
  ];
}

function readRequest(record: Json, state: KimiState): SessionEvent[] {
  const request = asObject(record.request);
  const callId = asText(record.toolCallId) ?? '';
  keepLatest(state.approvals, { id: asText(record.id) ?? '', callId }, MAX_APPROVALS);
  const display = asObject(request.display);
  return [
    { kind: 'call', id: callId, action: actionOf(asText(request.toolName) ?? '', asObject(display.detail), display) },
    { kind: 'approval', id: callId, phase: 'asked' },
  ];
}

function readStep(event: Json, state: KimiState): SessionEvent[] {
  const id = asText(event.toolCallId) ?? '';
  const approval = state.approvals.find(({ callId }) => callId === id);
  switch (event.type) {
    case 'content.part': {
      const text = asText(asObject(event.part).text)?.trim();
      return text ? [{ kind: 'reply', text }] : [];
    }
    case 'step.end':
      return !state.recordsTurnEnds && event.finishReason === 'end_turn' ? [{ kind: 'turn', phase: 'completed' }] : [];
    case 'tool.call': {
      if (approval) return [];
      const action = actionOf(asText(event.name) ?? '', asObject(event.args), asObject(event.display));
      return [
        { kind: 'call', id, action, isPlanUpdate: event.name === 'TodoList' || undefined },
        { kind: 'started', id },
      ];
    }
    case 'tool.result': {
      // Some providers number their calls afresh in each reply.
      state.approvals = state.approvals.filter((each) => each !== approval);
      const { output, isError } = asObject(event.result);
      const text = textOf(output);
      const exit = isError ? EXIT_CODE.exec(text) : null;
      const outcome = approval?.isRefused ? 'declined' : isError ? 'failed' : 'ok';
      return [
        {
          kind: 'result',
          id,
          outcome,
          exitCode: exit ? Number(exit[1]) : undefined,
          output: text.slice(0, exit?.index),
        },
      ];
    }
    default:
      return [];
  }
}

/** `display` is what Kimi Code shows of a call. A request for approval has only that, and no arguments. */
function actionOf(name: string, args: Json, display: Json): Action {
  const text = (field: string): string => asText(display[field] ?? args[field]) ?? '';
  switch (name) {
    case 'Bash':
      return { type: 'shell', command: text('command'), cwd: asText(display.cwd) };
    case 'Read':
      return { type: 'read', path: text('path'), lines: lineRange(asNumber(args.line_offset), asNumber(args.n_lines)) };
    case 'Edit':
      return replaceAction(text('path'), text('before'), text('after'));
    case 'Write':
      return writeAction(text('path'), text('content'));
    case 'Glob':
    case 'Grep':
      return { type: 'search', query: text('pattern'), path: asText(args.path) };
    case 'WebSearch':
      return { type: 'web', mode: 'search', target: text('query') };
    case 'FetchURL':
      return { type: 'web', mode: 'fetch', target: text('url') };
    case 'Agent':
    case 'AgentSwarm':
      return { type: 'delegate', task: text('description') || text('prompt') };
    case 'AskUserQuestion':
      return args.background
        ? { type: 'other', name, input: args }
        : { type: 'question', questions: questionsFrom(args.questions) };
    case 'ExitPlanMode':
      return { type: 'proposal', text: text('plan') };
    default:
      return namedTool(name, args, MCP_TOOL);
  }
}
