// One terminal speaks for a thread and all its subagents. Its title decides; processes and hooks say which call is meant.
import { currentCalls } from '../../session/request.ts';
import type { Activity, Held, Signal } from '../liveness/index.ts';
import { blocked, isInTurn, working } from '../liveness/index.ts';
import { readScreen } from './dialogs.ts';
import { type CodexContext, HOOK_SAW_REQUEST, hooksOf } from './hooks.ts';
import { changesUser, commandsOf, type Progress, progressOf, runsCommands } from './progress.ts';
import { asksPeople } from './records/approvals.ts';
import type { Rollout } from './records/state.ts';
import { RULES } from './store.ts';

/** A terminal may take this long to show what has just happened. */
const REDRAW_MS = 1500;
/** The silence after which an unstarted call is taken to ask: one that should ask, should not, has a saved rule, or leaves no sign. */
const SILENCE_MS = { expected: 600, unexpected: 1000, ruled: 5000, traceless: 10_000 };
const RULE_PROGRAM = /prefix_rule\(\s*pattern\s*=\s*\[\s*(?:"([^"]+)"|'([^']+)')?/g;

export async function activity(held: Held<Rollout>, context: CodexContext): Promise<Activity> {
  const { id, agent, runner = agent, family, since } = held;
  const busy = family.filter((each) => isInTurn(each) && (each.session.turn?.activeAt ?? Infinity) >= since);
  if (busy.length === 0) return afterPlan(held, context.now);
  const commands = busy.some(({ session }) => session.openCalls.length > 0) ? await commandsOf(runner, context) : [];
  const threads: Progress[] = [];
  for (const each of busy) threads.push(progressOf(each, commands, await hooksOf(each, id, context), context));

  const { pane } = agent;
  // After a question that blocks nothing, the title asks for action all the same.
  const titleIsUnreliable = family.some(({ state }) => state.askedInPassing);
  if (pane?.titleSays === 'asking' && !titleIsUnreliable)
    return asking(threads, "its pane's title asks for action", context.now);
  if (pane?.titleSays === 'working') return atWork(threads, "its pane's title shows it at work", context.now);
  const screen = pane && threads.some(couldAsk) ? readScreen((await pane.text()) ?? '') : undefined;
  if (screen === 'request') return asking(threads, 'its pane shows a request', context.now);
  if (screen === 'working') return atWork(threads, 'its pane shows it at work', context.now);

  const finding = { bySession: new Map<string, Signal>(), unsettled: screen !== undefined, recheckAt: Infinity };
  for (const thread of threads) {
    const { signal, unsettled = false, recheckAt = Infinity } = await findPending(thread, context);
    // A screen with no request on it may only be showing something else.
    if (signal)
      finding.bySession.set(thread.id, screen || thread.mayBeRunning ? { ...signal, doubtful: true } : signal);
    else if (thread.hasExited)
      finding.bySession.set(thread.id, working('its commands have exited', { thinking: true }));
    finding.unsettled ||= unsettled;
    finding.recheckAt = Math.min(finding.recheckAt, recheckAt);
  }
  return finding;
}

/** A plan ends its turn, and only the screen tells whether the terminal still asks to implement it. */
async function afterPlan({ main, agent }: Held<Rollout>, now: number): Promise<Activity> {
  const { phase, at = 0 } = main?.session.turn ?? {};
  // A terminal that opens the thread later does not ask again.
  if (agent.headless || !main?.state.turn.proposed || phase !== 'completed' || at <= agent.process.startedAt) return {};
  const action = { type: 'proposal', text: main.session.lastReply ?? '' } as const;
  const text = await agent.pane?.text();
  const because = 'its last turn proposed a plan, and its screen cannot be seen';
  if (text === undefined) return { signal: blocked(because, { action, doubtful: true }) };
  if (readScreen(text) !== 'plan') return { unsettled: now - at < REDRAW_MS };
  return { signal: blocked('its pane asks whether to implement a plan', { action }), unsettled: true };
}

/** Whether a dialog could open with no record written and no process started. */
function couldAsk({ state, unstarted, running }: Progress): boolean {
  const mayAskMidway = [...running.values()].some(({ proxied, commandLines }) => proxied || commandLines.length === 0);
  const hidesCalls = state.polls.some(({ types }) => types) || state.cells.some(({ opaque }) => opaque);
  return unstarted.length > 0 || mayAskMidway || hidesCalls;
}

function atWork(threads: readonly Progress[], because: string, now: number): Activity {
  // A question is written before the title can show it.
  const unasked = threads.filter(({ unstarted }) => unstarted[0]?.action.type !== 'question');
  const signalOf = (thread: Progress): Signal => {
    const callId = [...thread.running].findLast(([, { commandLines }]) => commandLines.length > 0)?.[0].id;
    // Nothing is being asked, so a command that has no process by now has had one already.
    const isOver = thread.hasNoProcess && now - (thread.session.turn?.activeAt ?? 0) > REDRAW_MS;
    return working(because, { callId, thinking: thread.hasExited || isOver });
  };
  return { bySession: new Map(unasked.map((each) => [each.id, signalOf(each)])), unsettled: threads.some(couldAsk) };
}

function asking(threads: readonly Progress[], because: string, now: number): Activity {
  const isFresh = ({ session, running }: Progress): boolean =>
    now - Math.max(session.turn?.activeAt ?? 0, ...[...running.values()].map(({ startedAt }) => startedAt)) < REDRAW_MS;
  const likelihood = ({ asked, unstarted: [call] }: Progress): number =>
    asked || call?.action.type === 'question' || call?.asks === 'likely' ? 3 : call?.asks ? 2 : Number(!!call);
  const highest = Math.max(1, ...threads.map(likelihood));
  const askers = threads.filter((thread) => likelihood(thread) === highest);
  // An approved command shows as a process, and a refusal or a patch as a record. Nothing else shows at all.
  const leavesTrace = askers.every(({ unstarted: [call] }) => /^(shell|edit|question)$/.test(call?.action.type ?? ''));
  const bySession = new Map(askers.map((asker) => [asker.id, blocked(because, requestOf(asker))]));
  if (askers.length > 0) return { bySession, unsettled: !leavesTrace || askers.some(isFresh) };

  // Every call has begun. Either the title has yet to catch up, or a command asks for more: the network, or a second
  // try outside the sandbox.
  const midway = threads.find(couldAsk) ?? threads.find(({ running }) => running.size > 0) ?? threads[0];
  if (!midway || threads.some(isFresh)) return { unsettled: true };
  const callId = ([...midway.running.keys()].at(-1) ?? currentCalls(midway.session)[0])?.id;
  bySession.set(midway.id, blocked(because, { callId, action: midway.state.cells.at(-1)?.perhaps }));
  return { bySession, unsettled: true };
}

/** What to show of the call that asks, beyond what the transcript holds. */
function requestOf({ state, unstarted: [call], asked }: Progress): Partial<Signal> {
  if (asked && !asked.call) return { callId: call?.id, action: asked.action, message: asked.reason };
  return { callId: call?.id, action: state.cells.find(({ id }) => id === call?.id)?.perhaps };
}

/** With no help from the terminal: a call that was let through starts, or ends, at once, so silence suggests a request. */
async function findPending(thread: Progress, context: CodexContext): Promise<Activity> {
  const { session, state, unstarted, asked, queued, hasBegun } = thread;
  const [call] = unstarted;
  if (!call || call.action.type === 'question' || !asksPeople(state.settings)) return {};
  const { action, asks } = call;
  const silence = context.now - Math.max(session.turn?.activeAt ?? 0, asked?.at ?? 0);
  const after = (likelyMs: number, because: string, surelyMs = Infinity): Activity => ({
    signal: silence < likelyMs ? undefined : blocked(because, { doubtful: silence < surelyMs, ...requestOf(thread) }),
    unsettled: silence < (surelyMs < Infinity ? surelyMs : likelyMs),
    recheckAt: context.now - silence + ([likelyMs, surelyMs].find((ms) => silence < ms) ?? Infinity),
  });
  const { expected, unexpected, ruled, traceless } = SILENCE_MS;
  const leavesTrace = action.type === 'edit' || (runsCommands(call) && !changesUser(call));
  if (asked && leavesTrace)
    return after(expected, 'a hook saw it ask for approval, and the call has not started', expected);
  if (asked) return after(expected, HOOK_SAW_REQUEST);
  if (queued || !leavesTrace) {
    const likelyMs = asks === 'likely' && !queued ? unexpected : traceless;
    return asks && !hasBegun ? after(likelyMs, 'a call that can need approval has stayed open') : {};
  }
  const because = action.type === 'edit' ? 'a patch has not been applied' : 'a command has not started';
  if (asks !== 'likely') return asks || action.type === 'shell' ? after(unexpected, because) : {};
  const isRuled = action.type === 'shell' && (await hasRuleFor(action.command, context));
  return after(expected, `${because}, and it needs approval`, isRuled ? ruled : expected);
}

/** Whether a saved rule could allow this command. Only a rule's first word is compared, as one that applies soon shows as a process. */
async function hasRuleFor(command: string, { files, home }: CodexContext): Promise<boolean> {
  const ruleFiles = files.inside(`${home}/${RULES}`)?.filter(({ path }) => path.endsWith('.rules')) ?? [];
  const rules = (await Promise.all(ruleFiles.map(({ path }) => files.text(path)))).join('\n');
  const words = new Set([undefined, ...command.split(/[\s;&|()]+/)]);
  return [...rules.matchAll(RULE_PROGRAM)].some(([, double, single]) => words.has(double ?? single));
}
