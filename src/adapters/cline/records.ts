// Cline rewrites one document of messages at every step. No message ends a turn: a reply with no call does.
import type { Source } from '../../machine/source/source.ts';
import type { Action, SessionEvent } from '../../session/events.ts';
import { contextWindowOf } from '../../session/pricing/prices.ts';
import { asList, asNumber, asObject, asObjects, asText, type Json, parseJson } from '../../store/json.ts';
import { lineRange, namedTool, questionsFrom, replaceAction, writeAction } from '../shared/actions.ts';
import { textOf } from '../shared/content.ts';
import { keepLatest } from '../shared/latest.ts';
import { parsePatch } from '../shared/patch.ts';
import { readSmallFile } from '../shared/small-file.ts';
import { typedWords } from '../shared/typed.ts';
import { manifestOf } from './store.ts';

export interface ClineState {
  cwd?: string;
  /** One call can read several files. Each becomes a call of its own, and these say how many there were. */
  splitCalls: { id: string; count: number }[];
}

const MAX_SPLIT_CALLS = 64;
const MCP_TOOL = /^(.+?)__(.+)$/;
const REFUSAL = /rejected by the user|requires approval/;
const EXIT_CODE = /Command exited with code (\d+)/;

export async function open({ path }: { path: string }, source: Source): Promise<ClineState> {
  return { cwd: asText(asObject(parseJson(await readSmallFile(source, manifestOf(path)))).cwd), splitCalls: [] };
}

export function read(record: Json, state: ClineState): SessionEvent[] {
  if (record.role === undefined) {
    const meta: SessionEvent = { kind: 'meta', cwd: state.cwd, version: asText(asObject(record.origin).version) };
    // A file that the user names is given whole.
    return [meta, ...asObjects(record.messages).flatMap((message) => read(message, state))];
  }
  const events = record.role === 'assistant' ? readReply(record, state) : readUser(record, state);
  return events.map((event) => ({ ...event, at: asNumber(record.ts) }));
}

function readUser(message: Json, state: ClineState): SessionEvent[] {
  const { kind, displayRole, userRunSpan } = asObject(message.metadata);
  if (kind === 'compaction_summary') return [{ kind: 'compaction' }];
  const results = asObjects(message.content).flatMap((part) =>
    part.type === 'tool_result' ? readResult(part, state) : [],
  );
  // Reminders and hooks speak in the user's role, and say so.
  const text = displayRole === undefined && userRunSpan !== 0 ? typedWords(textOf(message.content)) : '';
  return text ? [...results, { kind: 'prompt', text }] : results;
}

function readReply(message: Json, state: ClineState): SessionEvent[] {
  const text = textOf(message.content).trim();
  if (asObject(message.metadata).displayRole === 'error') return [{ kind: 'turn', phase: 'failed', error: text }];
  const model = asText(asObject(message.modelInfo).id);
  const events: SessionEvent[] = [{ kind: 'meta', model, contextWindow: contextWindowOf(model) }];
  const metrics = asObject(message.metrics);
  const [input, cached, cacheWrite, output] = ['input', 'cacheRead', 'cacheWrite', 'output'].map((kind) =>
    asNumber(metrics[`${kind}Tokens`]),
  );
  if (input !== undefined) {
    const billing = { usd: asNumber(metrics.cost) };
    events.push({
      kind: 'usage',
      model,
      tokens: { input, cached, cacheWrite, output },
      request: { contextTokens: input },
      billing,
    });
  }
  if (text) events.push({ kind: 'reply', text });
  const calls = asObjects(message.content).flatMap((part) => (part.type === 'tool_use' ? readCall(part, state) : []));
  return calls.some(({ kind }) => kind === 'call')
    ? [...events, ...calls]
    : [...events, ...calls, { kind: 'turn', phase: 'completed' }];
}

const partId = (id: string, index: number): string => (index === 0 ? id : `${id}#${index}`);

function readCall(call: Json, state: ClineState): SessionEvent[] {
  const [id, input] = [asText(call.id) ?? '', asObject(call.input)];
  // A headless run gives its last words through this tool.
  if (call.name === 'submit_and_exit') return [{ kind: 'reply', text: asText(input.summary) ?? '' }];
  const actions =
    call.name === 'read_files' ? asList(input.files).map(readAction) : [actionOf(asText(call.name) ?? '', input)];
  if (actions.length > 1) keepLatest(state.splitCalls, { id, count: actions.length }, MAX_SPLIT_CALLS);
  return actions.map((action, index) => ({ kind: 'call', id: partId(id, index), action, asks: 'possibly' }));
}

function readAction(file: unknown): Action {
  const { path = file, start_line, end_line } = asObject(file);
  const [first, last] = [asNumber(start_line) ?? 1, asNumber(end_line)];
  return { type: 'read', path: asText(path) ?? '', lines: lineRange(first, last && last - first + 1) };
}

function actionOf(name: string, input: Json): Action {
  const text = (field: string): string => asText(input[field]) ?? '';
  switch (name) {
    case 'run_commands':
      // They are approved together, so the request must show them all.
      return { type: 'shell', command: [input.commands ?? input.command].flat().map(commandLine).join('\n') };
    case 'editor':
      return input.old_text || input.insert_line
        ? replaceAction(text('path'), text('old_text'), text('new_text'))
        : writeAction(text('path'), text('new_text'));
    case 'apply_patch':
      return { type: 'edit', changes: parsePatch(text('input')) };
    case 'search_codebase':
      return { type: 'search', query: [input.queries].flat().map(asText).join(' | ') };
    case 'fetch_web_content':
      return {
        type: 'web',
        mode: 'fetch',
        target: asObjects(input.requests)
          .map(({ url }) => asText(url))
          .join(' '),
      };
    case 'spawn_agent':
      return { type: 'delegate', task: text('task') };
    case 'ask_question':
      return { type: 'question', questions: questionsFrom([input]) };
    default:
      return namedTool(name, input, MCP_TOOL);
  }
}

/** A command is its text, or a program with its arguments. */
function commandLine(entry: unknown): string {
  const { command = entry, args } = asObject(entry);
  return [command, ...asList(args)].map(asText).join(' ');
}

/** A result is one text, or a list with an entry for each command or file. */
function readResult(result: Json, state: ClineState): SessionEvent[] {
  const id = asText(result.tool_use_id) ?? '';
  const count = state.splitCalls.findLast((call) => call.id === id)?.count ?? 1;
  state.splitCalls = state.splitCalls.filter((call) => call.id !== id);
  const entries = asObjects(result.content);
  return Array.from({ length: count }, (_, index): SessionEvent => {
    const own = count > 1 ? entries.slice(index, index + 1) : entries;
    const output =
      asText(result.content) ?? own.map((entry) => asText(entry.result || entry.error || entry.text)).join('\n');
    const failure = own.find(({ success }) => success === false);
    const exitCode = asNumber(Number(EXIT_CODE.exec(asText(failure?.error) ?? '')?.[1]));
    const outcome = result.is_error && REFUSAL.test(output) ? 'declined' : result.is_error || failure ? 'failed' : 'ok';
    return { kind: 'result', id: partId(id, index), outcome, exitCode, output };
  });
}
