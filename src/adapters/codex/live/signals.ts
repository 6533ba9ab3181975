// One terminal speaks for a thread and all its subagents. Its title decides; processes and hooks say which call is meant.
import type { Pane } from '../../../machine/terminals/terminal.ts';
import type { Signal } from '../../../session/presence.ts';
import { currentCalls } from '../../../session/request.ts';
import { findPending } from './pending.ts';
import { type Progress, requestOf } from './progress.ts';
import { readScreen, readTitle, type Screen } from './screen.ts';
import type { Terminal } from './terminals.ts';
import type { CodexScene, Member } from './threads.ts';

/** How long, in ms, a terminal may take to show what has just happened. */
const REDRAW = 1500;

export interface Signals {
  byThread: Map<string, Signal>;
  unsettled: boolean;
}

/**
 * `family` holds the threads that have a turn under way. `criesWolf` says that the title may ask for action though
 * nothing is blocked.
 */
export async function signalsInTurn(
  family: readonly Progress[],
  pane: Pane | undefined,
  criesWolf: boolean,
  scene: CodexScene,
): Promise<Signals> {
  const title = pane && readTitle(pane.title);
  if (title === 'asks' && !criesWolf) return asking(family, "its pane's title asks for action", scene.now);
  if (title === 'working') return working(family, "its pane's title shows it at work");

  const inDoubt = family.some(couldAsk);
  const screen = pane && inDoubt ? readScreen((await scene.inspector.paneText(pane)) ?? '') : undefined;
  if (screen === 'request') return asking(family, 'its pane shows a request', scene.now);
  if (screen === 'working') return working(family, 'its pane shows it at work');

  const signals: Signals = { byThread: new Map(), unsettled: screen !== undefined };
  for (const progress of family) {
    const { signal, unsettled } = await findPending(progress, scene);
    // A screen with no request on it may only be showing something else.
    if (signal) signals.byThread.set(progress.member.id, screen ? { ...signal, doubtful: true } : signal);
    signals.unsettled ||= unsettled;
  }
  return signals;
}

/** Whether a dialog could open with no record written and no process started. */
function couldAsk({ member, unstarted, running }: Progress): boolean {
  const typesInto = member.state.polls.some(({ types }) => types);
  return (
    unstarted.length > 0 ||
    typesInto ||
    member.state.cells.some(({ opaque }) => opaque) ||
    [...running.values()].some(({ proxied, ended }) => proxied || ended)
  );
}

function working(family: readonly Progress[], because: string): Signals {
  // A question is written before the title can show it.
  const unasked = family.filter(({ unstarted }) => unstarted[0]?.action.type !== 'question');
  return {
    byThread: new Map(
      unasked.map(({ member, running }) => [
        member.id,
        { activity: 'working', because, callId: [...running.keys()].at(-1)?.id },
      ]),
    ),
    unsettled: family.some(couldAsk),
  };
}

function asking(family: readonly Progress[], because: string, now: number): Signals {
  const strength = ({ asked, unstarted: [call] }: Progress): number =>
    asked || call?.action.type === 'question' ? 4 : call?.asks === 'likely' ? 3 : call?.asks ? 2 : call ? 1 : 0;
  const strongest = Math.max(...family.map(strength));
  const askers = family.filter((progress) => strongest > 0 && strength(progress) >= Math.min(strongest, 3));
  const signals = askers.map((asker): [string, Signal] => [
    asker.member.id,
    { activity: 'blocked', because, ...requestOf(asker) },
  ]);
  // An approved command shows as a process, and a refusal or a patch as a record. Nothing else shows at all.
  const leavesTrace = askers.every(({ unstarted: [call] }) => call && /^(shell|edit|question)$/.test(call.action.type));
  if (askers.length > 0) return { byThread: new Map(signals), unsettled: !leavesTrace || askers.some(isFresh(now)) };

  // Every call has begun. Either the title has yet to catch up, or a command asks for more: the network, or a
  // second try outside the sandbox.
  const silent = family.some(isFresh(now)) ? [] : family;
  const midway = silent.find(couldAsk) ?? silent.find(({ running }) => running.size > 0) ?? silent[0];
  const callId = midway && ([...midway.running.keys()].at(-1) ?? currentCalls(midway.member.session)[0])?.id;
  const action = midway?.member.state.cells.at(-1)?.perhaps;
  return {
    byThread: new Map(midway ? [[midway.member.id, { activity: 'blocked', because, callId, action }]] : []),
    unsettled: true,
  };
}

function isFresh(now: number): (progress: Progress) => boolean {
  return ({ member, running }) =>
    now - Math.max(member.session.turn?.activeAt ?? 0, ...[...running.values()].map(({ startedAt }) => startedAt)) <
    REDRAW;
}

/** A plan ends its turn, and only the screen tells whether the terminal still asks to implement it. */
export async function signalAfterPlan(
  { id, session }: Member,
  { pane }: Terminal,
  scene: CodexScene,
): Promise<Signals> {
  const action = { type: 'proposal', text: session.lastReply ?? '' } as const;
  const blocked = (because: string, doubtful: boolean): Signals['byThread'] =>
    new Map([[id, { activity: 'blocked', because, doubtful, action }]]);
  const text = pane && (await scene.inspector.paneText(pane));
  if (text === undefined)
    return {
      byThread: blocked('its last turn proposed a plan, and its screen cannot be seen', true),
      unsettled: false,
    };
  if (readScreen(text) === 'plan')
    return { byThread: blocked('its pane asks whether to implement a plan', false), unsettled: true };
  return { byThread: new Map(), unsettled: scene.now - (session.turn?.at ?? 0) < REDRAW };
}

const START_UP: Partial<Record<Screen, string>> = {
  trust: 'trust this folder',
  login: 'sign in',
  hooks: 'review its hooks',
  menu: 'answer a start-up prompt',
};
/** A terminal that has no thread after this many ms is not merely starting. */
const STARTING = 3000;

/** For a terminal that shows no thread. `expected` says that it would have loaded one by now, had nothing stopped it. */
export function signalAtStart(
  { screen, runner }: Terminal,
  expected: boolean,
  now: number,
): { signal?: Signal; unsettled: boolean } {
  const message = screen && START_UP[screen];
  if (message)
    return { signal: { activity: 'blocked', because: 'its pane shows a start-up prompt', message }, unsettled: true };
  const age = now - runner.process.startedAt;
  if (screen || !expected || runner.reopens || age < STARTING) return { unsettled: age < 3 * STARTING };
  const because = 'it has loaded no thread, as at a start-up prompt';
  return { signal: { activity: 'blocked', because, doubtful: true, message: START_UP.menu }, unsettled: false };
}
