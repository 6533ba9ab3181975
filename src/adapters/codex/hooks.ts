// What the optional hooks say. None fires when an approval is granted, a turn fails or a process is killed.
import { USUAL_PATIENCE } from '../../session/decide.ts';
import type { Action } from '../../session/events.ts';
import type { Presence, Signal } from '../../session/presence.ts';
import { currentCalls } from '../../session/request.ts';
import type { OpenCall } from '../../session/session.ts';
import { asObject, asText, type Json } from '../../store/json.ts';
import { blocked, resting, working } from '../liveness/evidence.ts';
import type { LivenessContext } from '../liveness/liveness.ts';
import { familyOf } from '../liveness/observe.ts';
import type { FollowedSession, SessionObservation } from '../observation.ts';
import { hookEntries } from '../shared/hook-store.ts';
import { birthOf } from './store.ts';
import { asksPeople } from './records/approvals.ts';
import { actionOf } from './records/tools.ts';
import { keyOf } from './records/tracking.ts';
import type { Rollout } from './records/state.ts';

export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'Stop',
  'Interrupt',
  'SessionEnd',
];

export interface Hook {
  event: string;
  at: number;
  payload: Json;
}

export interface Asked {
  at: number;
  action: Action;
  reason: string | undefined;
  /** Absent where a cell computes the call. */
  call: OpenCall | undefined;
}

/** A thread's own hooks of its latest turn, newest first. A subagent's are filed under the thread at the top. */
export async function hooksOf(
  thread: FollowedSession<Rollout>,
  topId: string,
  context: LivenessContext,
): Promise<Hook[]> {
  const entries = hookEntries(context, 'codex').get(topId);
  const hooks = await Promise.all(
    (entries ?? []).map(async ({ event, at, path }) => ({
      event,
      at,
      payload: asObject(await context.files.json(path)),
    })),
  );
  return hooks.filter(({ payload, at }) => {
    const [turn, current] = [asText(payload.turn_id), thread.state.turn.id];
    const isPast =
      turn !== current &&
      ((birthOf(turn) ?? Infinity) < (birthOf(current) ?? 0) || turn === thread.state.turn.previousId);
    return (
      (payload.agent_id ?? payload.session_id) === thread.id &&
      !(turn && isPast) &&
      at >= (thread.session.turn?.at ?? 0)
    );
  });
}

/** The request for approval that no later record or hook has answered. */
export function askedOf(thread: FollowedSession<Rollout>, hooks: readonly Hook[]): Asked | undefined {
  const hook = hooks.find(({ event }) => event === 'PermissionRequest');
  if (!hook || !asksPeople(thread.state.settings)) return undefined;
  const action = hookedAction(hook);
  const isSame = (other: Action): boolean => other.type === action.type && keyOf(other) === keyOf(action);
  const call = currentCalls(thread.session).find((open) => isSame(open.action) && (open.at ?? 0) <= hook.at);
  const later = hooks.filter(({ at }) => at > hook.at);
  const answered = call
    ? call.stage === 'started' || later.some((next) => !next.event.endsWith('ToolUse') || isSame(hookedAction(next)))
    : later.length > 0 || (thread.session.turn?.activeAt ?? 0) > hook.at;
  return answered
    ? undefined
    : { at: hook.at, action, reason: asText(asObject(hook.payload.tool_input).description), call };
}

/** Whether a hook saw this call begin. Had it then asked, another would have said so. */
export function sawBegin(call: OpenCall, hooks: readonly Hook[]): boolean {
  return hooks.some(({ event, at }) => event === 'PreToolUse' && at >= (call.at ?? 0));
}

function hookedAction({ payload }: Hook): Action {
  const [name = '', input] = [asText(payload.tool_name), payload.tool_input];
  if (name === 'apply_patch') return actionOf(name, asObject(input).command);
  return actionOf(name === 'Bash' ? 'shell' : name, input);
}

/** For the threads whose process cannot be seen. `unknownPresence` says which they are. */
export async function presencesFromHooks(
  unknownPresence: (id: string) => Presence | undefined,
  context: LivenessContext<Rollout>,
): Promise<[string, SessionObservation][]> {
  const found: [string, SessionObservation][] = [];
  for (const topId of hookEntries(context, 'codex').keys()) {
    const unseen = unknownPresence(topId);
    if (!unseen) continue;
    for (const thread of familyOf(topId, context)) {
      const presence = presenceFromHooks(thread, await hooksOf(thread, topId, context), unseen, context.now);
      if (presence) found.push([thread.id, { presence }]);
    }
  }
  return found;
}

function presenceFromHooks(
  thread: FollowedSession<Rollout>,
  hooks: readonly Hook[],
  unseen: Presence,
  now: number,
): Presence | undefined {
  const [latest] = hooks;
  if (!latest) return undefined;
  const isNewest = latest.at >= (thread.session.turn?.activeAt ?? 0);
  if (latest.event === 'SessionEnd' && isNewest) return { holder: 'nobody', because: 'a hook saw it unloaded' };
  if (now - latest.at > USUAL_PATIENCE.doneAfter) return undefined;
  const asked = askedOf(thread, hooks);
  const signal = asked ? stillAsking(asked) : isNewest ? signalOf(latest, thread) : undefined;
  return signal && { ...unseen, signal };
}

function stillAsking({ at, action, reason, call }: Asked): Signal {
  const because = 'a hook saw it ask for approval, but none tells when that is given';
  return blocked(because, { at, doubtful: true, callId: call?.id, action, message: reason });
}

function signalOf({ event, at, payload }: Hook, { session, state }: FollowedSession<Rollout>): Signal | undefined {
  const isOpen = session.turn?.phase === 'started';
  const isOwnTurn = (payload.turn_id ?? state.turn.id) === (state.turn.id ?? payload.turn_id);
  if (event === 'Interrupt' || (event === 'Stop' && payload.stop_hook_active !== true))
    return isOpen && isOwnTurn && !session.meta.headless ? resting('a hook saw its turn end', { at }) : undefined;
  const asksOutright = currentCalls(session).some(({ action }) => action.type === 'question');
  // A command that outlives its turn fires a hook when it ends.
  const isLate = !isOpen && event === 'PostToolUse' && isOwnTurn;
  return event === 'SessionStart' || asksOutright || isLate ? undefined : working('a hook saw it at work', { at });
}
