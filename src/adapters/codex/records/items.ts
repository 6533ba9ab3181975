// The records that Codex writes when a call ends: items, or in older rollouts the events that they replaced.
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import type { Action, FileEdit, SessionEvent } from '../../../session/events.ts';
import { asNumber, asObject, asText, type Json } from '../../../store/json.ts';
import { clip } from '../../../text/clean.ts';
import { diffOf } from '../../shared/actions.ts';
import { textOf } from '../../shared/content.ts';
import { takePlan } from './cells.ts';
import { type CallEnding, exited, unsuccessful } from './outputs.ts';
import type { Rollout, TrackedCall } from './state.ts';
import { commandAction, fullName, searchAction } from './tools.ts';
import { findCall, findProcess, fingerprint, keyOf, settle, track } from './tracking.ts';
import { turnEnding } from './turns.ts';

/** A longer output may have been cut before the model saw it. */
const MAX_UNCUT_OUTPUT_CHARS = 1000;

export function commandEnded(item: Json, rollout: Rollout): SessionEvent[] {
  if (item.source === 'unified_exec_interaction' || item.status === 'in_progress') return [];
  const output = asText(item.aggregated_output) || streamsOf(item);
  const code = asNumber(item.exit_code);
  const ending =
    code === undefined || item.status === 'declined'
      ? byStatus((item.status ?? 'completed') === 'completed', output)
      : exited(code, output);
  return ended(item, commandAction(item.command, pathOf(asText(item.cwd))), ending, rollout);
}

export function patchEnded(item: Json, rollout: Rollout): SessionEvent[] {
  const applied = item.success === undefined ? (item.status ?? 'completed') === 'completed' : item.success === true;
  return ended(
    item,
    { type: 'edit', changes: recordedEdits(item.changes) },
    byStatus(applied, streamsOf(item)),
    rollout,
  );
}

export function mcpCallEnded(item: Json, rollout: Rollout): SessionEvent[] {
  const { server, tool, arguments: input } = asObject(item.invocation ?? item);
  const action: Action = { type: 'mcp', server: asText(server) ?? '', tool: asText(tool) ?? '', input };
  return ended(item, action, mcpEnding(item), rollout);
}

export function mcpEnding(item: Json): CallEnding {
  const { Ok, Err } = asObject(item.result);
  const result = asObject(Ok ?? item.result);
  const error = asText(Err ?? asObject(item.error).message);
  if (error !== undefined) return unsuccessful(error);
  const structured = result.structuredContent ?? result.structured_content;
  const output = textOf(result.content) || (structured ? JSON.stringify(structured) : '');
  return { outcome: item.status === 'failed' || result.isError === true ? 'failed' : 'ok', output };
}

export function dynamicCallEnded(item: Json, rollout: Rollout): SessionEvent[] {
  const name = fullName(asText(item.tool) ?? '', asText(item.namespace));
  const ending = byStatus(
    item.success !== false && item.status !== 'failed',
    asText(item.error) ?? textOf(item.content_items),
  );
  return ended(item, { type: 'other', name, input: item.arguments }, ending, rollout);
}

export function searchEnded(item: Json, rollout: Rollout): SessionEvent[] {
  return searched(item, 'search-item', rollout);
}

export function searchCalled(call: Json, rollout: Rollout): SessionEvent[] {
  return searched(call, 'search-call', rollout);
}

/** A search is written twice, in either order, and the model's record of it may have no id. */
function searched(search: Json, of: 'search-item' | 'search-call', rollout: Rollout): SessionEvent[] {
  const action = searchAction(search);
  const { lastText } = rollout;
  const text = fingerprint(action.target);
  const isDuplicate =
    lastText?.of.startsWith('search') && lastText.of !== of && (lastText.text === text || !lastText.text || !text);
  rollout.lastText = isDuplicate ? undefined : { of, text };
  if (isDuplicate) return [];
  return ended({ id: search.call_id ?? search.id }, action, byStatus(search.status !== 'failed', ''), rollout);
}

function ended(item: Json, action: Action, ending: CallEnding, rollout: Rollout): SessionEvent[] {
  const id = asText(item.call_id ?? item.id) ?? `item-${(rollout.itemsWithoutId = (rollout.itemsWithoutId ?? 0) + 1)}`;
  const byUser = item.source === 'user_shell';
  const known = findCall(rollout, id) ?? (byUser ? undefined : findInCells(action, asText(item.process_id), rollout));
  const call =
    known ??
    track(rollout, { id, type: action.type, isUnrequested: true, cell: byUser ? undefined : rollout.cells.at(-1)?.id });
  const events: SessionEvent[] = known ? [] : [{ kind: 'call', id, action }];
  const rest = ending.output.slice(call.shown);
  call.hasItem = true;
  const [secs, nanos = 0] = [asObject(item.duration).secs, asObject(item.duration).nanos].map(asNumber);
  if (secs !== undefined) call.ranMs = Math.round(secs * 1000 + nanos / 1e6);

  if (item.status === 'declined' && ending.output === '') call.refused = !call.settled;
  else if (action.type === 'shell' && rest.length > MAX_UNCUT_OUTPUT_CHARS && awaitsAnswer(call, rollout))
    call.unanswered = { ...ending, output: clip(rest, MAX_UNCUT_OUTPUT_CHARS) };
  else events.push(...settle(call, { ...ending, output: rest }));
  if (ending.outcome === 'ok' || ending.exitCode !== undefined) events.push(...takePlan(call));
  // A command can end after its turn, and does not open another.
  return !known && rollout.turn.ended ? [...events, turnEnding(rollout)] : events;
}

/** Whether the model has yet to be given this command's output. Older events keep only the first 10 KB of it. */
function awaitsAnswer({ answerDue, process, settled }: TrackedCall, { polls, paginated, turn }: Rollout): boolean {
  if (settled || turn.ended) return false;
  return (
    answerDue === true || (process !== undefined && (!paginated || polls.some((poll) => poll.process === process)))
  );
}

function findInCells(action: Action, process: string | undefined, rollout: Rollout): TrackedCall | undefined {
  const polled = findProcess(rollout, process);
  if (polled && !polled.hasItem) return polled;
  const key = keyOf(action);
  const waiting = rollout.calls.filter((call) => call.cell !== undefined && !call.hasItem && call.type === action.type);
  const open = waiting.filter(({ settled }) => !settled);
  const inOpenCell = (call: TrackedCall): boolean => rollout.cells.some(({ id }) => id === call.cell);
  const inSameFolder = ({ cwd = '.' }: TrackedCall): boolean =>
    action.type !== 'shell' || posix.resolve(rollout.settings.cwd ?? '/', cwd) === action.cwd;
  const alike = open.filter((call) => call.key === key);
  return (
    alike.find((call) => inOpenCell(call) && inSameFolder(call)) ??
    alike.find(inSameFolder) ??
    alike[0] ??
    // A hook may have rewritten the call, but a cell that was read whole makes no others.
    open.find((call) => rollout.cells.some(({ id, opaque }) => id === call.cell && !opaque)) ??
    (rollout.cells.some(({ opaque }) => opaque) ? undefined : waiting.findLast((call) => call.key === key))
  );
}

function byStatus(succeeded: boolean, output: string): CallEnding {
  return succeeded ? { outcome: 'ok', output } : unsuccessful(output);
}

function streamsOf({ stdout, stderr }: Json): string {
  return (asText(stdout) ?? '') + (asText(stderr) ?? '');
}

function pathOf(place: string | undefined): string | undefined {
  return place?.startsWith('file://') ? unescape(place.slice('file://'.length)) : place;
}

/** The edits as an item records them, by absolute path. */
export function recordedEdits(changes: unknown): FileEdit[] {
  return Object.entries(asObject(changes)).map(([path, value]) => {
    const { type, content, unified_diff, move_path } = asObject(value);
    if (type === 'add') return { change: type, path, diff: diffOf('', asText(content) ?? '') };
    if (type === 'delete') return { change: type, path, diff: diffOf(asText(content) ?? '', '') };
    const diff = (asText(unified_diff) ?? '').replace(/\n*(\nMoved to: .*)?$/, '');
    return { change: 'update', path, movedTo: asText(move_path), diff };
  });
}
