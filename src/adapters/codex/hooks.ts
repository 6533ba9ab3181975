// What the optional hooks say. None fires when an approval is granted, a turn fails or a process is killed.
import { DEFAULT_TIMEOUTS } from '../../session/decide.ts';
import type { Action } from '../../session/events.ts';
import type { Presence, Signal } from '../../session/presence.ts';
import { currentCalls } from '../../session/request.ts';
import { asObject, asText, type Json } from '../../store/json.ts';
import type { FollowedSession, LivenessContext, OpenCall, SessionObservation } from '../liveness/index.ts';
import { blocked, familyOf, nobody, resting, UNSEEN, working } from '../liveness/index.ts';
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

export const HOOK_SAW_REQUEST = 'a hook saw it ask for approval, but none tells when that is given';

type Known = Map<string, SessionObservation>;
export type CodexContext = LivenessContext<Rollout>;
export type CodexSession = FollowedSession<Rollout>;

export type Hook = { event: string; at: number; payload: Json };

export interface Asked {
  at: number;
  action: Action;
  reason: string | undefined;
  /** Absent where a cell computes the call. */
  call: OpenCall | undefined;
}

/** A thread's own hooks of its latest turn, newest first. A subagent's are filed under the thread at the top. */
export async function hooksOf(thread: CodexSession, topId: string, context: LivenessContext): Promise<Hook[]> {
  const { id: current, previousId } = thread.state.turn;
  const hooks: Hook[] = [];
  for (const { event, at, path } of hookEntries(context, 'codex').get(topId) ?? []) {
    const payload = asObject(await context.files.json(path));
    const turn = asText(payload.turn_id);
    const isPast =
      turn && turn !== current && ((birthOf(turn) ?? Infinity) < (birthOf(current) ?? 0) || turn === previousId);
    const isOwn = (payload.agent_id ?? payload.session_id) === thread.id;
    if (isOwn && !isPast && at >= (thread.session.turn?.at ?? 0)) hooks.push({ event, at, payload });
  }
  return hooks;
}

/** The request for approval that no later record or hook has answered. */
export function askedOf(thread: CodexSession, hooks: readonly Hook[]): Asked | undefined {
  const hook = hooks.find(({ event }) => event === 'PermissionRequest');
  if (!hook || !asksPeople(thread.state.settings)) return undefined;
  const action = hookedAction(hook);
  const isSame = (other: Action): boolean => other.type === action.type && keyOf(other) === keyOf(action);
  const call = currentCalls(thread.session).find((open) => isSame(open.action) && (open.at ?? 0) <= hook.at);
  const later = hooks.filter(({ at }) => at > hook.at);
  const answered = call
    ? call.stage === 'started' || later.some((next) => !next.event.endsWith('ToolUse') || isSame(hookedAction(next)))
    : later.length > 0 || (thread.session.turn?.activeAt ?? 0) > hook.at;
  const reason = asText(asObject(hook.payload.tool_input).description);
  return answered ? undefined : { at: hook.at, action, reason, call };
}

function hookedAction({ payload }: Hook): Action {
  const [name = '', input] = [asText(payload.tool_name), payload.tool_input];
  if (name === 'apply_patch') return actionOf(name, asObject(input).command);
  return actionOf(name === 'Bash' ? 'shell' : name, input);
}

/** What is known of the threads whose process cannot be seen: those `outOfSight`, and all if `others` are unknown. */
export async function observeUnseen(outOfSight: string[], others: Presence, context: CodexContext): Promise<Known> {
  const known = new Map(outOfSight.map((id) => [id, { presence: UNSEEN }]));
  for (const topId of hookEntries(context, 'codex').keys()) {
    const unseen = outOfSight.includes(topId) ? UNSEEN : others;
    for (const thread of unseen.holder === 'unknown' ? familyOf(topId, context) : []) {
      const presence = presenceOf(thread, await hooksOf(thread, topId, context), unseen, context.now);
      if (presence) known.set(thread.id, { presence });
    }
  }
  return known;
}

function presenceOf(thread: CodexSession, hooks: Hook[], unseen: Presence, now: number): Presence | undefined {
  const [latest] = hooks;
  const isNewest = latest && latest.at >= (thread.session.turn?.activeAt ?? 0);
  if (isNewest && latest.event === 'SessionEnd') return nobody('a hook saw it unloaded');
  if (!latest || now - latest.at > DEFAULT_TIMEOUTS.doneAfter) return undefined;
  const asked = askedOf(thread, hooks);
  const request = asked && { at: asked.at, callId: asked.call?.id, action: asked.action, message: asked.reason };
  const signal = request
    ? blocked(HOOK_SAW_REQUEST, { ...request, doubtful: true })
    : isNewest && signalOf(latest, thread);
  return signal ? { ...unseen, signal } : undefined;
}

function signalOf({ event, at, payload }: Hook, { session, state }: CodexSession): Signal | undefined {
  const isOpen = session.turn?.phase === 'started';
  const isOwnTurn = (payload.turn_id ?? state.turn.id) === (state.turn.id ?? payload.turn_id);
  if (event === 'Interrupt' || (event === 'Stop' && payload.stop_hook_active !== true))
    return isOpen && isOwnTurn && !session.meta.headless ? resting('a hook saw its turn end', { at }) : undefined;
  const asksOutright = currentCalls(session).some(({ action }) => action.type === 'question');
  // A command that outlives its turn fires a hook when it ends.
  const isLate = !isOpen && event === 'PostToolUse' && isOwnTurn;
  return event === 'SessionStart' || asksOutright || isLate ? undefined : working('a hook saw it at work', { at });
}
