import type { SessionEvent } from '../../../session/events.ts';
import { clip } from '../../../text/clean.ts';
import { asNumber, asObject, asText, type Json } from '../../../store/json.ts';
import type { Rollout } from './state.ts';
import { settle } from './tracking.ts';

const MAX_ERROR_CHARS = 1000;

export function startTurn(event: Json, rollout: Rollout): SessionEvent[] {
  rollout.recordsTurnEnds = true;
  rollout.turn = { id: asText(event.turn_id), previousId: rollout.turn.id };
  rollout.polls = [];
  rollout.earlyOutputs = [];
  return [
    { kind: 'meta', contextWindow: asNumber(event.model_context_window) },
    { kind: 'turn', phase: 'started' },
  ];
}

export function completeTurn(event: Json, rollout: Rollout): SessionEvent[] {
  const { turn } = rollout;
  if (event.error) turn.error = describeError(event.error, rollout);
  const lastWord = turn.replied ? undefined : asText(event.last_agent_message);
  // An error that the model went on from did not end the turn.
  if (!event.error && event.last_agent_message) turn.error = undefined;
  rollout.recordsTurnEnds = true;
  return [
    ...(lastWord ? [{ kind: 'reply', text: lastWord } as const] : []),
    ...endTurn(rollout, 'failed'),
    turnEnding(rollout),
  ];
}

export function abortTurn(event: Json, rollout: Rollout): SessionEvent[] {
  const interrupted = (event.reason ?? 'interrupted') === 'interrupted';
  rollout.turn.error = undefined;
  return [...endTurn(rollout, 'declined'), { kind: 'turn', phase: interrupted ? 'interrupted' : 'completed' }];
}

/** Some versions wrote the error as an event of its own, before a `task_complete` that does not repeat it. */
export function failTurn(event: Json, rollout: Rollout): SessionEvent[] {
  rollout.turn.error = describeError(event, rollout);
  return [turnEnding(rollout)];
}

export function turnEnding({ turn: { error } }: Rollout): SessionEvent {
  return error === undefined ? { kind: 'turn', phase: 'completed' } : { kind: 'turn', phase: 'failed', error };
}

function endTurn(rollout: Rollout, refusal: 'declined' | 'failed'): SessionEvent[] {
  rollout.turn.ended = true;
  return rollout.calls.flatMap((call) => {
    const known = call.refused ? { outcome: refusal, output: '' } : call.unanswered;
    return known ? settle(call, known) : [];
  });
}

/** A usage limit's message gives the reset time last, after upgrade offers. Those are cut so that the time fits. */
function describeError(error: unknown, { usage }: Rollout): string {
  const message = asText(error) ?? asText(asObject(error).message) ?? 'the turn failed';
  const [, complaint] = /^(.*?usage limit.*?)\.(?:\s|$)/i.exec(message) ?? [];
  const until = usage.exhaustedUntil === undefined ? undefined : new Date(usage.exhaustedUntil).toJSON();
  const reset =
    /try again ((?:at|in) .+?)\.?$/i.exec(message)?.[1] ?? (until && `at ${until.slice(0, 16).replace('T', ' ')} UTC`);
  return clip(complaint && reset ? `${complaint}. Try again ${reset}.` : message, MAX_ERROR_CHARS);
}
