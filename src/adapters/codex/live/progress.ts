// How far each of a thread's open calls has got.
import type { Signal } from '../../../session/presence.ts';
import { currentCalls } from '../../../session/request.ts';
import type { OpenCall } from '../../../session/session.ts';
import { findCall } from '../records/tracking.ts';
import { type Command, matchCommands } from './commands.ts';
import { type Asked, askedOf, type Hook } from './hooked.ts';
import type { CodexScene, Member } from './threads.ts';

/** How long, in ms, a command holds up its cell, and how long the cell's next call may then take to start. */
const USUAL_YIELD = 10_000;
const HANDOVER = 600;

export interface Progress {
  member: Member;
  /** The calls that could be asking, likeliest first. */
  unstarted: OpenCall[];
  running: Map<OpenCall, Command>;
  /** The first of `unstarted` may only be waiting its turn. */
  queued: boolean;
  /** What a hook saw it ask, unless that has started since. */
  asked: Asked | undefined;
  hooks: readonly Hook[];
}

export function progressOf(
  member: Member,
  commands: readonly Command[],
  hooks: readonly Hook[],
  { machine, now }: CodexScene,
): Progress {
  const calls = currentCalls(member.session);
  const running = matchCommands(member.id, calls, commands, machine.platform);
  const asked = unlessStarted(askedOf(member, hooks), running);
  const awaited = calls.filter((call) => call.stage !== 'started' && !hasOutlivedCell(call, member));
  const isPlain = (call: OpenCall): boolean => call === asked?.call || call.action.type === 'question';
  const weight = (call: OpenCall): number => (isPlain(call) ? 2 : Number(call.asks === 'likely'));
  const unstarted = awaited.filter((call) => !running.has(call)).sort((a, b) => weight(b) - weight(a));
  const ahead = unstarted[0] ? awaited.slice(0, awaited.indexOf(unstarted[0])) : [];
  const holdsUp = (call: OpenCall): boolean => {
    const command = running.get(call);
    if (!command) return call.action.type !== 'shell' && call.action.type !== 'edit';
    return now - command.startedAt < (findCall(member.state, call.id)?.yieldsAfter ?? USUAL_YIELD) + HANDOVER;
  };
  const queued = ahead.some(holdsUp) || findCall(member.state, unstarted[0]?.id)?.delayed === true;
  return { member, unstarted, running, queued, asked, hooks };
}

function unlessStarted(asked: Asked | undefined, running: Progress['running']): Asked | undefined {
  if (!asked) return undefined;
  const started = asked.call
    ? running.has(asked.call)
    : [...running.values()].some(({ startedAt }) => startedAt > asked.at);
  return started ? undefined : asked;
}

/** A command whose cell has ended is past asking, though it may have no item yet. */
function hasOutlivedCell({ id }: OpenCall, { state }: Member): boolean {
  const cell = findCall(state, id)?.cell;
  return cell !== undefined && !state.cells.some((open) => open.id === cell);
}

/** What to show of the call that asks, beyond what the transcript holds. */
export function requestOf(progress: Progress): Pick<Signal, 'callId' | 'action' | 'message'> {
  const { member, unstarted, asked } = progress;
  const callId = unstarted[0]?.id;
  if (asked && !asked.call) return { callId, action: asked.action, message: asked.reason };
  return { callId, action: member.state.cells.find(({ id }) => id === callId)?.perhaps };
}
