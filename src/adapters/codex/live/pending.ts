// What the processes and hooks say of one thread's open turn, with no help from its terminal.
import type { Signal } from '../../../session/presence.ts';
import { currentCalls } from '../../../session/request.ts';
import type { OpenCall } from '../../../session/session.ts';
import { asksPeople } from '../rollout/approvals.ts';
import { findCall } from '../rollout/tracking.ts';
import { type Command, matchCommands, runsCommands } from './commands.ts';
import { type Asked, askedOf, type Hook, sawBegin } from './hooked.ts';
import { hasRuleFor } from './rules.ts';
import type { CodexScene, Member } from './threads.ts';

/** How long, in ms, a call may show no sign of having started before that means something. */
const GRACE = { likely: 600, unlikely: 1000, ruled: 5000, invisible: 10_000 };
/** These become another user's processes, which are not in view. */
const CHANGES_USER = /(^|[\s;&|(])(sudo|doas|su|pkexec|run0)\s/;

export interface Progress {
  member: Member;
  /** The calls that could be asking, likeliest first. */
  unstarted: OpenCall[];
  running: Map<OpenCall, Command>;
  asked: Asked | undefined;
  hooks: readonly Hook[];
}

export interface Reading {
  signal?: Signal;
  unsettled?: boolean;
}

export function progressOf(
  member: Member,
  commands: readonly Command[],
  hooks: readonly Hook[],
  scene: CodexScene,
): Progress {
  const calls = currentCalls(member.session);
  const running = matchCommands(member.id, calls, commands, scene.machine.platform);
  const asked = askedOf(member, hooks);
  const weight = (call: OpenCall): number =>
    call === asked?.call
      ? 3
      : call.action.type === 'question'
        ? 2
        : call.asks === 'likely' && isReached(call, calls, running, member)
          ? 1
          : 0;
  const unstarted = calls
    .filter((call) => call.stage !== 'started' && !running.has(call) && isAwaited(call, member))
    .sort((a, b) => weight(b) - weight(a));
  return { member, unstarted, running, asked: asked?.call && running.has(asked.call) ? undefined : asked, hooks };
}

/** A command whose cell has ended is past asking, though it may have no item yet. */
function isAwaited({ id }: OpenCall, { state }: Member): boolean {
  const cell = findCall(state, id)?.cell;
  return cell === undefined || state.cells.some((open) => open.id === cell);
}

function earlierInCell(call: OpenCall, calls: readonly OpenCall[], { state }: Member): OpenCall[] {
  const cell = findCall(state, call.id)?.cell ?? call.id;
  return calls.slice(0, calls.indexOf(call)).filter(({ id }) => findCall(state, id)?.cell === cell);
}

/** A cell makes its calls in order, so one that comes after another that has not begun is not the one that asks. */
function isReached(call: OpenCall, calls: readonly OpenCall[], running: Progress['running'], member: Member): boolean {
  return earlierInCell(call, calls, member).every(
    (earlier) => running.has(earlier) || earlier.stage === 'started' || !earlier.asks,
  );
}

/** What to show of the call that asks, beyond what the transcript holds. */
export function requestOf({
  member,
  unstarted: [call],
  asked,
}: Progress): Pick<Signal, 'callId' | 'action' | 'message'> {
  if (asked && !asked.call) return { callId: call?.id, action: asked.action, message: asked.reason };
  return { callId: call?.id, action: member.state.cells.find(({ id }) => id === call?.id)?.perhaps };
}

export async function readProgress(progress: Progress, scene: CodexScene): Promise<Reading> {
  const { member, unstarted, running, asked, hooks } = progress;
  const [call] = unstarted;
  if (!call || call.action.type === 'question' || !asksPeople(member.state.settings)) return {};
  const { action, asks } = call;
  const silence = scene.now - Math.max(member.session.turn?.activeAt ?? 0, asked?.at ?? 0);
  const blockedAfter = (grace: number, because: string, doubtful: boolean): Reading =>
    silence < grace
      ? { unsettled: true }
      : { signal: { activity: 'blocked', because, doubtful, ...requestOf(progress) } };

  // Where hooks run, a call that asks fires one.
  if (!asked && sawBegin(call, hooks) && action.type !== 'shell') return {};
  if (action.type === 'mcp' || (action.type === 'other' && !runsCommands(action))) {
    if (asked)
      return blockedAfter(GRACE.likely, 'a hook saw it ask for approval, but none tells when that is given', true);
    const because = 'a call that can need approval has stayed open';
    return asks ? blockedAfter(asks === 'likely' ? GRACE.likely : GRACE.invisible, because, asks !== 'likely') : {};
  }
  if (action.type === 'edit') {
    if (!asks && !asked) return {};
    if (!asked && running.size > 0) return blockedAfter(GRACE.invisible, 'a patch has not been applied', true);
    return blockedAfter(GRACE.likely, 'a patch has not been applied', !asked && asks !== 'likely');
  }
  if (action.type !== 'shell' && !(runsCommands(action) && (asked ?? asks))) return {};

  const command = action.type === 'shell' ? action.command : '';
  const hidden = CHANGES_USER.test(command);
  if (asked)
    return blockedAfter(GRACE.likely, 'a hook saw it ask for approval, and no process has started for it', hidden);
  // Its cell may be waiting for the command before it.
  if (earlierInCell(call, currentCalls(member.session), member).length > 0)
    return asks === 'likely' && !sawBegin(call, hooks)
      ? blockedAfter(GRACE.invisible, 'a command that needs approval has not started', true)
      : {};
  if (asks !== 'likely') return hidden ? {} : blockedAfter(GRACE.unlikely, 'a command has not started', true);
  const inDoubt = silence < GRACE.ruled && (await hasRuleFor(command, scene));
  const reading = blockedAfter(GRACE.likely, 'a command that needs approval has not started', hidden || inDoubt);
  return inDoubt ? { ...reading, unsettled: true } : reading;
}
