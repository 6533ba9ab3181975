// What `codex exec --json` prints: no times, no folder and no prompt, but a record at each call's start.
import type { Action, FileEdit, SessionEvent, Todo, Tokens } from '../../session/events.ts';
import { typedCommand } from '../../shell/typed.ts';
import { asNumber, asObject, asObjects, asText, type Json } from '../../store/json.ts';
import type { RecordReader } from '../../session/transcript/events.ts';
import { drop, keepLatest } from '../shared/latest.ts';
import { mcpEnding } from './records/items.ts';
import { type CallEnding, exited, unsuccessful } from './records/outputs.ts';
import { searchAction } from './records/tools.ts';
import { tokensOf, tokensSince } from './records/usage.ts';

const MAX_OPEN_CALLS = 256;

interface ExecRun {
  open: string[];
  /** Each turn ends with the thread's running total. */
  total?: Tokens;
  plan?: string;
}

export const headless: RecordReader<ExecRun> = {
  recognises: ({ type }) =>
    /^(thread\.started|turn\.(started|completed|failed)|item\.(started|completed))$/.test(asText(type) ?? ''),
  open: () => ({ open: [] }),
  read,
};

function read(record: Json, run: ExecRun): SessionEvent[] {
  switch (record.type) {
    case 'thread.started':
      return [{ kind: 'meta', id: asText(record.thread_id), headless: true }];
    case 'turn.started':
      return [{ kind: 'turn', phase: 'started' }];
    case 'turn.completed':
      return [...readUsage(record, run), { kind: 'turn', phase: 'completed' }];
    case 'turn.failed':
      return [{ kind: 'turn', phase: 'failed', error: asText(asObject(record.error).message) }];
    case 'item.started':
    case 'item.updated':
    case 'item.completed':
      return readItem(asObject(record.item), record.type === 'item.completed', run);
    // Each retry is announced as an error too. Only `turn.failed` is final.
    case 'error':
      return [];
    default:
      return [{ kind: 'unknown', type: asText(record.type) ?? 'no type' }];
  }
}

function readUsage({ usage }: Json, run: ExecRun): SessionEvent[] {
  if (!usage) return [];
  const before = run.total;
  run.total = tokensOf(asObject(usage));
  return [{ kind: 'usage', tokens: tokensSince(before, run.total) }];
}

function readItem(item: Json, completed: boolean, run: ExecRun): SessionEvent[] {
  if (item.type === 'reasoning' || item.type === 'error') return [];
  if (item.type === 'todo_list') return readPlan(item, run);
  if (item.type === 'agent_message' || item.type === 'plan') {
    const text = asText(item.text);
    return completed && text ? [{ kind: 'reply', text }] : [];
  }
  const action = actionOf(item);
  if (!action) return [{ kind: 'unknown', type: asText(item.type) ?? 'no type' }];
  // A search has no query until it ends.
  if (!completed && action.type === 'web') return [];

  const id = asText(item.id) ?? '';
  const opening: SessionEvent[] = run.open.includes(id) ? [] : [{ kind: 'call', id, action }];
  drop(run.open, id);
  if (completed) return [...opening, { kind: 'result', id, ...endingOf(item) }];
  keepLatest(run.open, id, MAX_OPEN_CALLS);
  return opening;
}

function readPlan({ items }: Json, run: ExecRun): SessionEvent[] {
  const todos = asObjects(items).map(({ text, completed }): Todo => ({
    text: asText(text) ?? '',
    status: completed ? 'completed' : 'pending',
  }));
  // The list is printed once more when the turn ends.
  const before = run.plan;
  run.plan = JSON.stringify(todos);
  return run.plan === before ? [] : [{ kind: 'plan', todos }];
}

function actionOf(item: Json): Action | undefined {
  const tool = asText(item.tool) ?? '';
  switch (item.type) {
    case 'command_execution':
      return { type: 'shell', command: typedCommand(asText(item.command) ?? '') };
    case 'file_change':
      return { type: 'edit', changes: asObjects(item.changes).map(editOf) };
    case 'mcp_tool_call':
      return { type: 'mcp', server: asText(item.server) ?? '', tool, input: item.arguments };
    case 'web_search':
      return searchAction(item);
    case 'collab_tool_call':
      return tool === 'spawn_agent'
        ? { type: 'delegate', task: asText(item.prompt) ?? '' }
        : { type: 'other', name: tool, input: { prompt: item.prompt } };
    default:
      return undefined;
  }
}

function editOf({ kind, path }: Json): FileEdit {
  return { change: kind === 'add' || kind === 'delete' ? kind : 'update', path: asText(path) ?? '', diff: '' };
}

function endingOf(item: Json): CallEnding {
  if (item.type === 'mcp_tool_call') return mcpEnding(item);
  const [code, output] = [asNumber(item.exit_code), asText(item.aggregated_output) ?? ''];
  if (code !== undefined) return exited(code, output);
  return item.status === 'failed' || item.status === 'declined' ? unsuccessful(output) : { outcome: 'ok', output };
}
