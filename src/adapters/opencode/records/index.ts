// The store gives a row again whenever its stage changes, with the stage that it had `before`. Only the step is reported.
import type { SessionEvent } from '../../../session/events.ts';
import { contextWindowOf } from '../../../session/pricing/prices.ts';
import { asNumber, asObject, asText, type Json } from '../../../store/json.ts';
import { sumOf } from '../../shared/growth.ts';
import { endTurn, ensureTurn, OUTPUT_LIMIT_ERROR, type TurnState } from '../../shared/turn.ts';
import { typedWords } from '../../shared/typed.ts';
import { readTool, toolStage } from './tools.ts';

export interface OpenCodeState extends TurnState {
  /** A message from before this is a fork's copy of its parent's. */
  createdAt?: number;
  isSubagent?: boolean;
  isHeadless?: boolean;
  /** What the latest request has done so far. */
  request: { isOpen?: boolean; hasCalls?: boolean; wasRefused?: boolean; hasUsage?: boolean; isSummary?: boolean };
}

/** A session has this title until the model has named it. */
const UNNAMED = /^(New|Child) session - \d{4}-/;
const IGNORED_PARTS = /^(step-start|reasoning|patch|snapshot|file|agent|retry|compaction|subtask)$/;

export function stageOf(record: Json): string {
  const data = asObject(record.data);
  switch (record.kind) {
    case 'session':
      return JSON.stringify([record.directory, record.title]);
    case 'end':
      return asObject(data.time).completed === undefined && !data.error ? 'open' : 'over';
    case 'part':
      if (data.type === 'tool') return toolStage(asObject(data.state));
      // A reply's part is inserted empty, and filled when it ends.
      return data.type === 'text' && !isWhole(record) ? 'open' : 'over';
    default:
      return 'over';
  }
}

function isWhole({ role, isOver, data }: Json): boolean {
  const { text, time } = asObject(data);
  return (
    Boolean(text) && (role === 'user' || isOver === true || time === undefined || asObject(time).end !== undefined)
  );
}

export function read(record: Json, state: OpenCodeState): SessionEvent[] {
  if (record.kind === 'session') return readSession(record, state);
  const data = asObject(record.data);
  const createdAt = asNumber(record.kind === 'part' ? record.at : asObject(data.time).created);
  const events = eventsOf(record, data, state);
  for (const event of events) {
    event.at ??= createdAt;
    if (event.kind !== 'meta' && (createdAt ?? Infinity) < (state.createdAt ?? 0)) event.inherited = true;
  }
  return events;
}

function readSession(session: Json, state: OpenCodeState): SessionEvent[] {
  const [title, parent] = [asText(session.title), asText(session.parent_id)];
  state.createdAt = asNumber(session.time_created);
  state.isSubagent = parent !== undefined;
  // `opencode run` has nobody to ask, and so denies its session the question tool.
  const headless = !parent && /"permission":"question"[^}]*"deny"/.test(asText(session.permission) ?? '');
  state.isHeadless = headless;
  const [cwd, version] = [asText(session.directory), asText(session.version)];
  const named = title && !UNNAMED.test(title) ? title : undefined;
  return [{ kind: 'meta', cwd, version, parent, title: named, headless: headless || undefined, at: state.createdAt }];
}

function eventsOf(record: Json, data: Json, state: OpenCodeState): SessionEvent[] {
  if (record.kind === 'part') return readPart(record, data, state);
  if (data.role !== 'assistant') return [];
  if (record.kind === 'end') return stageOf(record) === 'over' ? readRequestEnd(data, state) : [];
  // A request that was killed has no recorded end, and its calls are no part of what follows.
  if (state.request.isOpen) state.inTurn = false;
  state.request = { isOpen: true, isSummary: data.summary === true };
  const model = state.request.isSummary ? undefined : asText(data.modelID);
  return [{ kind: 'meta', model, contextWindow: contextWindowOf(model) }, ...ensureTurn(state)];
}

function readPart(record: Json, part: Json, state: OpenCodeState): SessionEvent[] {
  if (part.type === 'tool') {
    const events = readTool(part, asText(record.id) ?? '', asText(record.before));
    state.request.hasCalls = true;
    state.request.wasRefused ||= events.some((event) => event.kind === 'result' && event.outcome === 'declined');
    return events;
  }
  // Kilo adds its subagents' cost to a message's, but not to that of its step.
  if (part.type === 'step-finish') return readUsage(part, state);
  if (part.type !== 'text')
    return IGNORED_PARTS.test(asText(part.type) ?? '') ? [] : [{ kind: 'unknown', type: asText(part.type) ?? '' }];

  // Synthetic parts are files that a prompt named, reminders, and Kilo's notes of progress.
  if (!isWhole(record) || part.synthetic === true || part.ignored === true || record.summary === true) return [];
  const text = asText(part.text) ?? '';
  if (record.role !== 'user')
    return text.trim() ? [{ kind: 'reply', text, at: asNumber(asObject(part.time).end) }] : [];
  const words = state.isSubagent ? '' : typedWords(state.isHeadless ? unquoted(text) : text);
  return [...ensureTurn(state), ...(words ? [{ kind: 'prompt', text: words } as const] : [])];
}

/** `opencode run` stores an argument that has spaces in quotes, with its own quotes escaped. */
function unquoted(prompt: string): string {
  const inner = /^"(.*)"$/s.exec(prompt)?.[1];
  return inner?.includes(' ') && !/(?<!\\)"/.test(inner) ? inner.replaceAll('\\"', '"') : prompt;
}

/** OpenCode's `input` leaves out the cache, and its `output` the reasoning. Older versions count reasoning in both. */
function readUsage({ tokens: counts, cost }: Json, state: OpenCodeState): SessionEvent[] {
  const { input, output, reasoning, cache, total } = asObject(counts);
  const [cached, cacheWrite] = [asNumber(asObject(cache).read), asNumber(asObject(cache).write)];
  const tokens = {
    input: sumOf(asNumber(input), cached, cacheWrite),
    cached,
    cacheWrite,
    output: asNumber(output),
    reasoning: asNumber(reasoning),
  };
  if (sumOf(tokens.input, tokens.output) !== total) tokens.output = sumOf(tokens.output, tokens.reasoning);
  state.request.hasUsage = true;
  if (!tokens.input && !tokens.output) return [];
  return [{ kind: 'usage', tokens, request: { contextTokens: tokens.input ?? 0 }, billing: { usd: asNumber(cost) } }];
}

function readRequestEnd(message: Json, state: OpenCodeState): SessionEvent[] {
  const { hasCalls, wasRefused, hasUsage, isSummary } = state.request;
  const error = asObject(message.error);
  state.request.isOpen = false;
  const events = hasUsage ? [] : readUsage(message, state);
  if (isSummary && !message.error) events.push({ kind: 'compaction' });
  // A refusal ends the turn. If it came with feedback for the model, the next request opens the turn again.
  const goesOn = (hasCalls ? message.finish !== undefined : message.finish === 'tool-calls') && !wasRefused;
  if (error.name === 'MessageAbortedError') events.push(endTurn(state, 'interrupted'));
  else if (message.error)
    events.push(endTurn(state, 'failed', asText(asObject(error.data).message) ?? asText(error.name)));
  else if (!goesOn && message.finish === 'length') events.push(endTurn(state, 'failed', OUTPUT_LIMIT_ERROR));
  else if (!goesOn) events.push(endTurn(state, 'completed'));
  const at = asNumber(asObject(message.time).completed);
  return events.map((event) => ({ ...event, at }));
}
