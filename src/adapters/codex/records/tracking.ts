// Codex describes one call in up to three records: the model's request, an item, and the output sent to the model.
// These functions tie them together, so that each call gives one `call` event and one `result`.
import { posix } from 'node:path';
import type { Action, SessionEvent } from '../../../session/events.ts';
import type { CallAnswer, CallEnding } from './outputs.ts';
import type { Rollout, TrackedCall } from './state.ts';

const MAX_CALLS = 256;
/** Ended calls are remembered for a while, so that a late record is known for a repeat. */
const MAX_SETTLED = 16;

export function track({ calls }: Rollout, call: TrackedCall): TrackedCall {
  calls.push(call);
  const oldest = calls.length > MAX_SETTLED ? calls.findIndex(({ settled }) => settled) : -1;
  if (oldest >= 0 && calls.length - oldest > MAX_SETTLED) calls.splice(oldest, 1);
  else if (calls.length > MAX_CALLS) calls.shift();
  return call;
}

export function findCall({ calls }: Rollout, id: string | undefined): TrackedCall | undefined {
  return calls.findLast((call) => call.id === id);
}

export function findProcess({ calls }: Rollout, process: string | undefined): TrackedCall | undefined {
  return process === undefined ? undefined : calls.findLast((call) => call.process === process);
}

export function settle(call: TrackedCall, ending: CallEnding): SessionEvent[] {
  if (call.settled) return [];
  // Esc at an approval declines the call without a word, and aborts the turn.
  const outcome = call.refused && ending.output.includes('aborted by user') ? 'declined' : ending.outcome;
  call.settled = true;
  // A command that ran and failed returns to its script. Anything else that fails is thrown.
  call.threw = outcome !== 'ok' && ending.exitCode === undefined;
  call.refused = undefined;
  call.unanswered = undefined;
  return [
    { kind: 'result', id: call.id, outcome, exitCode: ending.exitCode, output: ending.output, ranMs: call.ranMs },
  ];
}

export function applyAnswer(call: TrackedCall, answer: CallAnswer): SessionEvent[] {
  call.answerDue = undefined;
  if ('outcome' in answer) return settle(call, answer);
  call.process = answer.process;
  if (call.settled) return [];
  call.shown = (call.shown ?? 0) + answer.output.length;
  return [{ kind: 'output', id: call.id, output: answer.output }];
}

/** What a call in a cell's source and its item have in common. */
export function keyOf(action: Action): string {
  switch (action.type) {
    case 'shell':
      return fingerprint(action.command);
    case 'edit':
      return fingerprint(
        action.changes
          .map(({ path }) => posix.basename(path))
          .sort()
          .join(),
      );
    case 'mcp':
      return asIdentifier(action.server + action.tool);
    case 'other':
      return asIdentifier(action.name);
    default:
      return '';
  }
}

function asIdentifier(name: string): string {
  return fingerprint(name.replace(/[\W_]/g, '').toLowerCase());
}

/** A short stand-in for a text, to compare with a later one without keeping all of it. */
export function fingerprint(text: string): string {
  // In V8 a substring keeps its whole source in memory, so the result is copied.
  return text.length <= 200 ? text : structuredClone(`${text.slice(0, 100)}${text.length}${text.slice(-100)}`);
}
