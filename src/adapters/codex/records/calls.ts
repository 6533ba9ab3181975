import type { SessionEvent } from '../../../session/events.ts';
import { asObject, asText, type Json, parseJson } from '../../../store/json.ts';
import { todosFrom } from '../../shared/actions.ts';
import { idOf, textOf, textsOf } from '../../shared/content.ts';
import { drop, keepLatest } from '../../shared/latest.ts';
import { approvalOf } from './approvals.ts';
import { answerCell, openCell } from './cells.ts';
import { parseAnswer } from './outputs.ts';
import type { Poll, Rollout } from './state.ts';
import { actionOf, fullName } from './tools.ts';
import { applyAnswer, findCall, findProcess, track } from './tracking.ts';

const MAX_POLLS = 64;
const MAX_EARLY_OUTPUTS = 8;
/** Codex cuts what it sends to the model well below this. */
const MAX_EARLY_OUTPUT_CHARS = 100_000;

/** A quick call's item or output can be written before the call itself. */
export function readCall(call: Json, rollout: Rollout): SessionEvent[] {
  const id = asText(call.call_id ?? call.id) ?? '';
  const known = findCall(rollout, id);
  const events = known?.isUnrequested ? [] : readRequest(id, call, rollout);
  if (known) known.isUnrequested = undefined;
  const early = rollout.earlyOutputs.find((output) => output.call_id === id);
  if (!early) return events;
  drop(rollout.earlyOutputs, early);
  return [...events, ...readCallOutput(early, rollout)];
}

function readRequest(id: string, call: Json, rollout: Rollout): SessionEvent[] {
  const name = call.type === 'local_shell_call' ? 'shell' : fullName(asText(call.name) ?? '', asText(call.namespace));
  const input = call.input ?? call.action ?? parseJson(asText(call.arguments)) ?? call.arguments;
  const args = asObject(input);
  rollout.usage.answered = true;
  rollout.turn.ended = false;

  const poll = (target: Omit<Poll, 'id'> = {}): SessionEvent[] => {
    keepLatest(rollout.polls, { id, ...target }, MAX_POLLS);
    return [];
  };
  if (name === 'exec' && typeof input === 'string') return openCell(id, input, rollout);
  if (name === 'write_stdin') return poll({ process: idOf(args.session_id), types: Boolean(args.chars) });
  if (name === 'wait' && args.cell_id !== undefined) return poll({ cell: idOf(args.cell_id) });
  if (name === 'wait_agent') return poll();
  if (name === 'update_plan') return [...poll(), ...planFrom(args)];
  rollout.askedInPassing ||= name === 'request_user_input_async';
  // These block nothing, and an item repeats their words as a reply.
  if (name === 'request_user_input_async' || name === 'send_message_to_user_async') return poll();

  const action = actionOf(name, input);
  track(rollout, { id, type: action.type, answerDue: true });
  const { asks, reason } = approvalOf(action, input, rollout.settings);
  return [{ kind: 'call', id, action, asks, reason }];
}

function planFrom({ plan }: Json): SessionEvent[] {
  return Array.isArray(plan) ? [{ kind: 'plan', todos: todosFrom(plan, 'step') }] : [];
}

export function readCallOutput(answer: Json, rollout: Rollout): SessionEvent[] {
  const id = asText(answer.call_id) ?? '';
  // A cell's `notify` sends extra outputs, which carry the tool's name.
  if (answer.name === 'exec' && typeof answer.output === 'string' && !answer.output.startsWith('Script ')) return [];
  const cell = rollout.cells.find((open) => open.id === id);
  if (cell) return answerCell(cell, answer.output, rollout);
  const poll = rollout.polls.find((open) => open.id === id);
  if (poll) return answerPoll(poll, answer.output, rollout);

  const call = findCall(rollout, id) ?? (rollout.opened ? undefined : { id, type: 'other' as const });
  if (call) return applyAnswer(call, parseAnswer(answer.output));
  const output = typeof answer.output === 'string' ? answer.output : textsOf(answer.output).map((text) => ({ text }));
  if (textOf(output).length <= MAX_EARLY_OUTPUT_CHARS)
    keepLatest(rollout.earlyOutputs, { call_id: id, output }, MAX_EARLY_OUTPUTS);
  return [];
}

/** A poll that itself fails says nothing of what it polled. */
function answerPoll(poll: Poll, content: unknown, rollout: Rollout): SessionEvent[] {
  drop(rollout.polls, poll);
  const cell = rollout.cells.findLast(({ handle }) => handle !== undefined && handle === poll.cell);
  if (cell) return answerCell(cell, content, rollout, 'poll');
  const call = findProcess(rollout, poll.process);
  if (!call) return [];
  const answer = parseAnswer(content);
  return 'outcome' in answer && answer.exitCode === undefined ? [] : applyAnswer(call, answer);
}
