// A cell is a script that calls tools. Its calls are read from its source, and end with their items.
import type { Action, SessionEvent } from '../../../session/events.ts';
import { clip } from '../../../text/clean.ts';
import { asNumber, asObject } from '../../../store/json.ts';
import { todosFrom } from '../../shared/actions.ts';
import { textsOf } from '../../shared/content.ts';
import { drop, keepLatest } from '../../shared/latest.ts';
import { readScript, type ScriptCall } from './script/index.ts';
import { isKnown } from './script/values.ts';
import { approvalOf, asksPeople, isEscalated } from './approvals.ts';
import { type CallEnding, parsePrinted, unsuccessful } from './outputs.ts';
import type { Cell, Rollout, TrackedCall } from './state.ts';
import { actionOf } from './tools.ts';
import { applyAnswer, findCall, findProcess, keyOf, settle, track } from './tracking.ts';

const MAX_CELLS = 16;
const MAX_COMMAND_CHARS = 4000;
const STATUS = /^Script (completed|failed|terminated|running with cell ID (\S+))\n(?:Wall time.*\n?)?(?:Output:\n?)?/;
const SCRIPT_ERROR = /(?:^|\n)Script error:\n([^]*)/;

export function openCell(id: string, source: string, rollout: Rollout): SessionEvent[] {
  const { calls, whole } = readScript(source);
  const cell: Cell = { id, outputOrder: [], opaque: !whole || calls.length === 0 };
  keepLatest(rollout.cells, cell, MAX_CELLS);
  const events = calls.flatMap((call, index) => expectCall(call, `${id}.${index + 1}`, cell, rollout));
  if (!cell.opaque) return events;

  track(rollout, { id, type: 'other' });
  const asks = asksPeople(rollout.settings) && calls.some(({ input }) => isEscalated(input)) ? 'possibly' : undefined;
  return [...events, { kind: 'call', id, action: scriptAction(source), asks }];
}

/** The cell as a call of its own, for what it does beyond the calls that can be read from it. */
function scriptAction(source: string): Action {
  return { type: 'other', name: 'script', input: source };
}

function expectCall(
  { name, input, certain, delayed }: ScriptCall,
  id: string,
  cell: Cell,
  rollout: Rollout,
): SessionEvent[] {
  const args = asObject(input);
  if (name === 'write_stdin') {
    const polled = findProcess(rollout, asNumber(args.session_id)?.toString());
    if (polled && certain) cell.outputOrder.push(polled.id);
    return [];
  }
  if (name === 'update_plan') {
    if (!certain || !Array.isArray(args.plan) || !isKnown(args.plan)) return [];
    const todos = todosFrom(args.plan, 'step');
    const before = callsOf(cell, rollout).at(-1);
    if (before) before.nextPlan = todos;
    return before ? [] : [{ kind: 'plan', todos }];
  }

  const action = actionOf(name, input);
  const approval = approvalOf(action, input, rollout.settings);
  const isLiteral =
    action.type === 'shell' ? isKnown([input && (args.cmd ?? args.command ?? input), args.workdir]) : isKnown(input);
  if (!isLiteral || !certain) {
    cell.opaque = true;
    if (isLiteral && action.type === 'shell' && approval.asks === 'likely')
      cell.perhaps ??= { type: 'shell', command: clip(action.command, MAX_COMMAND_CHARS) };
    return [];
  }
  const cwd = action.type === 'shell' ? action.cwd : undefined;
  track(rollout, {
    id,
    type: action.type,
    cell: cell.id,
    key: keyOf(action),
    cwd,
    delayed,
    yieldsAfter: asNumber(args.yield_time_ms),
  });
  if (action.type === 'shell') cell.outputOrder.push(id);
  return [{ kind: 'call', id, action, ...approval }];
}

function callsOf(cell: Cell, { calls }: Rollout): TrackedCall[] {
  return calls.filter((call) => call.cell === cell.id);
}

export function takePlan(call: TrackedCall): SessionEvent[] {
  const todos = call.nextPlan;
  call.nextPlan = undefined;
  return todos ? [{ kind: 'plan', todos }] : [];
}

export function answerCell(cell: Cell, content: unknown, rollout: Rollout, via?: 'poll'): SessionEvent[] {
  const [first = '', ...rest] = textsOf(content);
  const [header = '', status, handle] = STATUS.exec(first) ?? [];
  const parts = [first.slice(header.length), ...rest].filter(Boolean);
  const output = parts.join('\n');
  if (via === 'poll' && (!status || /^Script error:\nexec cell \S+ not found/.test(output))) return [];

  const events = readPrinted(cell, parts, status === 'completed', rollout);
  if (handle !== undefined) {
    cell.handle = handle;
    return events;
  }
  drop(rollout.cells, cell);
  const error = SCRIPT_ERROR.exec(output)?.[1] ?? (output || first);
  const ending: CallEnding = status === 'completed' ? { outcome: 'ok', output } : unsuccessful(error);
  events.push(
    ...(status === 'completed' ? completeCalls(cell, output, rollout) : cutCallsShort(cell, ending, status, rollout)),
  );
  const script = findCall(rollout, cell.id);
  // Its calls' items hold the output that it passed on.
  const passedOn = rollout.paginated && status === 'completed' && callsOf(cell, rollout).length > 0;
  return script ? [...events, ...settle(script, passedOn ? { ...ending, output: '' } : ending)] : events;
}

/** A cell that prints each command's whole result says how each went, where no item does. */
function readPrinted(cell: Cell, parts: readonly string[], isLast: boolean, rollout: Rollout): SessionEvent[] {
  const calls = cell.outputOrder.map((id) => findCall(rollout, id));
  if (cell.opaque || calls.every((call) => !call || call.settled)) return [];
  const answers = parts.flatMap((part) => parsePrinted(part) ?? []);
  if (answers.length > calls.length || (isLast && answers.length < calls.length)) return [];
  cell.outputOrder.splice(0, answers.length);
  return answers.flatMap((answer, index) => (calls[index] ? applyAnswer(calls[index], answer) : []));
}

/** A script can complete while its commands run on or after they failed, so a command is left to its own item. */
function completeCalls(cell: Cell, output: string, rollout: Rollout): SessionEvent[] {
  const calls = callsOf(cell, rollout);
  return calls.flatMap((call) => {
    const runsOn = call.type === 'shell' && !call.refused && (rollout.paginated || call.process !== undefined);
    // An applied patch leaves an item, so the script caught this one's failure.
    const failed = call.refused || (call.type === 'edit' && rollout.paginated);
    const text = calls.length === 1 ? output : '';
    const ending: CallEnding = failed ? unsuccessful(text) : { outcome: 'ok', output: text };
    return [...(runsOn ? [] : settle(call, ending)), ...takePlan(call)];
  });
}

/** The error is that of the call under way. A command outlives a cell that is stopped, and its item will tell. */
function cutCallsShort(cell: Cell, ending: CallEnding, status: string | undefined, rollout: Rollout): SessionEvent[] {
  const calls = callsOf(cell, rollout);
  const open = calls.filter((call) => !call.settled && call.process === undefined);
  const failedCall = open.find((call) => call.refused) ?? open[0];
  const events = open.flatMap((call) => {
    const runsOn = status !== 'failed' && rollout.paginated && call.type === 'shell' && !call.refused;
    if (call === failedCall) return runsOn ? [] : settle(call, ending);
    return settle(call, { outcome: 'failed', output: 'The script ended before this call did.' });
  });
  for (const call of calls) call.nextPlan = undefined;
  if (cell.opaque || status !== 'failed' || calls.some((call) => call.threw)) return events;
  // The script failed but none of its calls did, so the script is shown as a failed call of its own.
  return [
    { kind: 'call', id: cell.id, action: scriptAction('') },
    { kind: 'result', id: cell.id, ...ending },
  ];
}
