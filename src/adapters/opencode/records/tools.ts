import type { Action, SessionEvent } from '../../../session/events.ts';
import { asNumber, asObject, asText, type Json } from '../../../store/json.ts';
import { lineRange, namedTool, questionsFrom, replaceAction, todosFrom, writeAction } from '../../shared/actions.ts';
import { parsePatch } from '../../shared/patch.ts';

/** A call is `pending` while the model writes its input, then `called`, perhaps awaiting approval, until it has `started`. */
const STAGES = ['pending', 'called', 'started', 'over'];
const REFUSAL = /^(Error: )?The user (rejected permission|dismissed this question)/;
/** An MCP tool is named for its server. The CLIs' own tools with such a name are listed. */
const MCP_TOOL =
  /^(?!(?:plan|lsp|repo|cron|board|kilo|link|schedule|background|codebase|semantic|agent)_)([^_]+)_(.+)$/;

/** A tool writes its first `metadata` once it has been let through. */
export function toolStage({ status, metadata }: Json): string {
  if (status === 'completed' || status === 'error') return 'over';
  return status !== 'running' ? 'pending' : metadata === undefined ? 'called' : 'started';
}

/** The part's id stands for the call's, since some models use one `callID` again and again. */
export function readTool(part: Json, id: string, before = 'pending'): SessionEvent[] {
  const [name, call] = [asText(part.tool) ?? '', asObject(part.state)];
  const [input, time, stage] = [asObject(call.input), asObject(call.time), toolStage(call)];
  const reaches = (next: string): boolean =>
    STAGES.indexOf(before) < STAGES.indexOf(next) && STAGES.indexOf(next) <= STAGES.indexOf(stage);
  const events: SessionEvent[] = [];
  if (reaches('called')) {
    const action = actionOf(name, input);
    const asks = ['shell', 'edit', 'web', 'mcp'].includes(action.type) ? 'possibly' : undefined;
    const reason = action.type === 'shell' ? asText(input.description) : undefined;
    const isPlanUpdate = name === 'todowrite' || undefined;
    events.push({ kind: 'call', id, action, asks, reason, isPlanUpdate, at: asNumber(time.start) });
  }
  if (reaches('started') && stage === 'started') events.push({ kind: 'started', id });
  if (!reaches('over')) return events;
  events.push({ ...resultOf(id, name, call), at: asNumber(time.end) });
  if (name === 'todowrite' && call.status === 'completed')
    events.push({ kind: 'plan', todos: todosFrom(input.todos, 'content') });
  return events;
}

function resultOf(id: string, name: string, { status, output, error, metadata }: Json): SessionEvent {
  if (status === 'error') {
    const message = asText(error) ?? '';
    return { kind: 'result', id, outcome: REFUSAL.test(message) ? 'declined' : 'failed', output: message };
  }
  // A command that was killed or timed out has an `exit` of null.
  const { exit } = asObject(metadata);
  // A call that the model got wrong is stored as a completed call of the tool `invalid`.
  const outcome = name !== 'invalid' && (exit === undefined || exit === 0) ? 'ok' : 'failed';
  return { kind: 'result', id, outcome, exitCode: asNumber(exit), output: asText(output) ?? '' };
}

function actionOf(name: string, input: Json): Action {
  const text = (field: string): string => asText(input[field]) ?? '';
  switch (name) {
    case 'bash':
    case 'shell':
      return { type: 'shell', command: text('command'), cwd: asText(input.workdir) };
    case 'read':
      return { type: 'read', path: text('filePath'), lines: lineRange(asNumber(input.offset), asNumber(input.limit)) };
    case 'edit':
      return replaceAction(text('filePath'), text('oldString'), text('newString'));
    case 'write':
      return writeAction(text('filePath'), text('content'));
    case 'apply_patch':
    case 'patch':
      return { type: 'edit', changes: parsePatch(text('patchText')) };
    case 'glob':
    case 'grep':
      return { type: 'search', query: text('pattern'), path: asText(input.path) };
    case 'websearch':
    case 'codesearch':
      return { type: 'web', mode: 'search', target: text('query') };
    case 'webfetch':
      return { type: 'web', mode: 'fetch', target: text('url') };
    case 'task':
      return { type: 'delegate', task: text('description') || text('prompt') };
    case 'question':
      return { type: 'question', questions: questionsFrom(input.questions) };
    case 'plan_exit':
      return { type: 'proposal', text: '' };
    default:
      return namedTool(name, input, MCP_TOOL);
  }
}
