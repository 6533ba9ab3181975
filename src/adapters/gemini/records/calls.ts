import type { Action, Asks, EventOf, SessionEvent } from '../../../session/events.ts';
import type { LineRange } from '../../../shell/command.ts';
import { asNumber, asObject, asObjects, asText, type Json } from '../../../store/json.ts';
import { lineRange, namedTool, questionsFrom, replaceAction, todosFrom, writeAction } from '../../shared/actions.ts';

type CallResult = Pick<EventOf<'result'>, 'outcome' | 'exitCode' | 'output'>;

const MCP_TOOL = /^mcp_([^_]+)_(.+)$/;
const PLAN_TOOL = /^(write_todos|tracker_(create|update)_task)$/;
const REFUSAL = /User denied|User did not allow/;
const WRAPPED = /^<untrusted_context>\n([^]*)\n<\/untrusted_context>/;
/** What Gemini adds below a command's output. */
const SHELL_FOOTER =
  /(?:\nExit Code: (?<code>-?\d+|\(none\)))?(?:\nSignal: (?<signal>.+))?(?:\nBackground PIDs: .+)?\nProcess Group PGID: .+$/;
const TIMED_OUT = 'Command was automatically cancelled';

export function callEvent(id: string, call: Json): SessionEvent {
  const args = asObject(call.args);
  const action = actionOf(asText(call.name) ?? '', args, asObject(call.resultDisplay));
  return {
    kind: 'call',
    id,
    action,
    asks: asksOf(action),
    reason: action.type === 'shell' ? asText(args.description) : undefined,
    isPlanUpdate: PLAN_TOOL.test(asText(call.name) ?? '') || undefined,
  };
}

export function isOver({ status }: Json): boolean {
  return status === 'success' || status === 'error' || status === 'cancelled';
}

export function resultEvents(id: string, call: Json): SessionEvent[] {
  const events: SessionEvent[] = [{ kind: 'result', id, ...resultOf(call) }];
  if (call.status !== 'success') return events;
  // The task tracker's tools show the whole list too.
  const todos =
    asObject(call.resultDisplay).todos ?? (call.name === 'write_todos' ? asObject(call.args).todos : undefined);
  if (todos) events.push({ kind: 'plan', todos: todosFrom(todos, 'description') });
  if (call.name === 'update_topic') events.push({ kind: 'meta', title: asText(asObject(call.args).title) });
  return events;
}

function actionOf(name: string, args: Json, display: Json): Action {
  const text = (field: string): string => asText(args[field]) ?? '';
  const path = text('file_path') || text('absolute_path');
  const folder = asText(args.dir_path ?? args.directory ?? args.path);
  switch (name) {
    case 'run_shell_command':
      return { type: 'shell', command: text('command'), cwd: folder };
    case 'read_file':
      return { type: 'read', path, lines: linesRead(args) };
    case 'replace':
      return text('old_string')
        ? replaceAction(path, text('old_string'), text('new_string'))
        : writeAction(path, text('new_string'));
    case 'write_file': {
      const before = asText(display.originalContent);
      return before ? replaceAction(path, before, text('content')) : writeAction(path, text('content'));
    }
    case 'glob':
    case 'grep_search':
    case 'search_file_content':
      return { type: 'search', query: text('pattern'), path: folder };
    case 'google_web_search':
      return { type: 'web', mode: 'search', target: text('query') };
    case 'web_fetch':
      return { type: 'web', mode: 'fetch', target: text('url') || text('prompt') };
    case 'invoke_agent':
      return { type: 'delegate', task: text('prompt') };
    case 'ask_user':
      return { type: 'question', questions: questionsFrom(args.questions) };
    case 'exit_plan_mode':
      return { type: 'proposal', text: text('plan_filename') || text('plan_path') };
    default:
      return namedTool(name, args, MCP_TOOL);
  }
}

/** Older versions give an offset, counted from 0, and a limit. */
function linesRead(args: Json): LineRange | undefined {
  const first = asNumber(args.start_line) ?? (asNumber(args.offset) ?? 0) + 1;
  const last = asNumber(args.end_line);
  return lineRange(first, last === undefined ? asNumber(args.limit) : last - first + 1);
}

function asksOf(action: Action): Asks | undefined {
  const mayAsk = ['shell', 'edit', 'mcp'].includes(action.type) || (action.type === 'web' && action.mode === 'fetch');
  return mayAsk ? 'possibly' : undefined;
}

function resultOf(call: Json): CallResult {
  const response = asObject(
    asObject(asObjects(call.result).find((part) => part.functionResponse)?.functionResponse).response,
  );
  const sentToModel = asText(response.error) ?? asText(response.output) ?? asText(call.resultDisplay) ?? '';
  const output = WRAPPED.exec(sentToModel)?.[1] ?? sentToModel;
  if (call.status === 'cancelled' && REFUSAL.test(output)) return { outcome: 'declined', output };
  const outcome = call.status === 'success' ? 'ok' : 'failed';
  return call.name === 'run_shell_command' ? commandResult(output, outcome) : { outcome, output };
}

/** A command's status is `success` whatever its exit code, which the footer gives unless it is 0. */
function commandResult(sentToModel: string, outcome: CallResult['outcome']): CallResult {
  const footer = SHELL_FOOTER.exec(sentToModel);
  if (!footer) return { outcome: sentToModel.startsWith(TIMED_OUT) ? 'failed' : outcome, output: sentToModel };
  const { code = '0', signal = '(none)' } = footer.groups ?? {};
  const output = sentToModel.slice(0, footer.index).replace(/^Output: (\(empty\)$)?/, '');
  const wasKilled = signal !== '(none)' && signal !== '0';
  const exitCode = wasKilled ? undefined : asNumber(Number(code));
  return { outcome: exitCode === 0 ? outcome : 'failed', exitCode, output };
}
