// How far each of a thread's open calls has got. The transcript is the same before and after an approval, so processes tell.
import type { Action } from '../../session/events.ts';
import { currentCalls } from '../../session/request.ts';
import { type Agent, descendants, type OpenCall, START_SLACK_MS } from '../liveness/index.ts';
import { type Asked, askedOf, type CodexContext, type CodexSession, type Hook } from './hooks.ts';
import { findCall } from './records/tracking.ts';

/** By default a command holds up its cell this long, and the cell's next call may then take `NEXT_CALL_MS` to start. */
const CELL_YIELD_MS = 10_000;
const NEXT_CALL_MS = 600;

/** The processes of one command. Codex marks them through their environment. */
interface RunningCommand {
  thread: string | undefined;
  callId: string | undefined;
  /** Of its oldest process, since a job in the background keeps forking. */
  startedAt: number;
  /** Empty once its processes have gone, though its call is still open. */
  commandLines: string[];
  /** Its network goes through Codex's proxy, which can stop it to ask. */
  proxied: boolean;
  /** macOS hides the environment of its own programs, and with it Codex's marks. */
  isUnmarked: boolean;
}

type Commands = RunningCommand[];
type Running = Map<OpenCall, RunningCommand>;

export interface Progress extends CodexSession {
  /** The calls that could be asking, likeliest first. */
  unstarted: OpenCall[];
  running: Running;
  /** A process has started that could be any of them. */
  mayBeRunning: boolean;
  /** The first of `unstarted` may only be waiting its turn. */
  queued: boolean;
  /** A hook saw the first of `unstarted` begin. Had it then asked, another would have said so. */
  hasBegun: boolean;
  /** Its open calls are all commands, and no process could be theirs. A result is written only once the model's stream ends. */
  hasNoProcess: boolean;
  /** Moreover, each of them is known to have run. */
  hasExited: boolean;
  /** What a hook saw it ask, unless that has started since. */
  asked: Asked | undefined;
}

/** A command's process ends before its result is written, and must not then look as if it had never begun. */
const seenRunning = new WeakMap<Action, RunningCommand>();

export async function commandsOf(runner: Agent, { inspector, processes }: CodexContext): Promise<Commands> {
  const below = descendants(runner.process, processes);
  const details = await inspector.details(below);
  const commands: Commands = [];
  const commandOf = new Map<number, RunningCommand>();
  for (const { pid, parentPid, startedAt, argv } of below) {
    const env = details.get(pid)?.env ?? {};
    const [thread, callId] = [env.CODEX_THREAD_ID, env.CODEX_TOOL_CALL_ID];
    const marks = {
      thread,
      callId,
      proxied: !!env.CODEX_NETWORK_PROXY_ACTIVE,
      isUnmarked: Object.keys(env).length === 0,
    };
    // On a Mac one command's processes are a mix of marked and unmarked ones, which must not count as two commands.
    const parent = commandOf.get(parentPid);
    const known = callId === undefined || parent?.isUnmarked ? parent : commands.find((each) => each.callId === callId);
    const command = known ?? { ...marks, startedAt, commandLines: [] };
    if (!known) commands.push(command);
    else if (known.isUnmarked && callId !== undefined) Object.assign(known, marks);
    command.commandLines.push(` ${argv.join(' ')}`.trimEnd());
    command.startedAt = Math.min(command.startedAt, startedAt);
    commandOf.set(pid, command);
  }
  return commands;
}

export function progressOf(thread: CodexSession, commands: Commands, hooks: Hook[], context: CodexContext): Progress {
  const { state } = thread;
  const calls = currentCalls(thread.session);
  // macOS gives start times in whole seconds.
  const { running, mayBeRunning } = matchCommands(
    thread.id,
    calls,
    commands,
    context.machine.platform === 'darwin' ? 1000 : 50,
  );
  const hooked = askedOf(thread, hooks);
  const startedSince = ({ call, at }: Asked): boolean =>
    call ? running.has(call) : [...running.values()].some(({ startedAt }) => startedAt > at);
  const asked = hooked && !startedSince(hooked) ? hooked : undefined;
  // A command whose cell has ended is past asking, though it may have no result yet.
  const awaited = calls.filter(({ id, stage }) => {
    const { cell, hasItem } = findCall(state, id) ?? {};
    return stage !== 'started' && !hasItem && (cell === undefined || state.cells.some((open) => open.id === cell));
  });
  const weight = (call: OpenCall): number =>
    call === asked?.call || call.action.type === 'question' ? 2 : Number(call.asks === 'likely');
  const unstarted = awaited.filter((call) => !running.has(call)).sort((a, b) => weight(b) - weight(a));
  const holdsUpCell = (call: OpenCall): boolean => {
    const command = running.get(call);
    if (!command) return call.action.type !== 'shell' && call.action.type !== 'edit';
    return context.now - command.startedAt < (findCall(state, call.id)?.yieldsAfter ?? CELL_YIELD_MS) + NEXT_CALL_MS;
  };
  const ahead = unstarted[0] ? awaited.slice(0, awaited.indexOf(unstarted[0])) : [];
  const queued = ahead.some(holdsUpCell) || findCall(state, unstarted[0]?.id)?.delayed === true;
  const hasBegun = hooks.some(({ event, at }) => event === 'PreToolUse' && at >= (unstarted[0]?.at ?? 0));
  const since = Math.min(...calls.map(({ at = 0 }) => at)) - START_SLACK_MS;
  const hasNoProcess =
    calls.length > 0 &&
    calls.every((call) => call.action.type === 'shell' && !changesUser(call)) &&
    !commands.some((command) => (command.thread ?? thread.id) === thread.id && command.startedAt >= since);
  const hasExited = hasNoProcess && calls.every((call) => running.has(call) || !awaited.includes(call));
  return { ...thread, unstarted, running, mayBeRunning, queued, hasBegun, hasNoProcess, hasExited, asked };
}

/** A cell's commands run under ids that the transcript learns only when they end, so they are matched by words and times. */
function matchCommands(
  thread: string,
  calls: OpenCall[],
  commands: Commands,
  slackMs: number,
): Pick<Progress, 'running' | 'mayBeRunning'> {
  const matched: Running = new Map();
  const free = new Set(commands.filter((command) => (command.thread ?? thread) === thread));
  const match = (fits: (call: OpenCall, command: RunningCommand) => boolean): void => {
    for (const call of calls.filter((open) => !matched.has(open))) {
      const command = [...free].find((each) => each.startedAt >= (call.at ?? 0) - slackMs && fits(call, each));
      if (command && free.delete(command)) matched.set(call, command);
    }
  };
  match(({ id }, { callId }) => callId === id);
  for (const command of free) if (calls.some(({ id }) => id === command.callId)) free.delete(command);
  // The text ends a command line, or a long script that first restores the shell's settings.
  const endsIn = (text: string) => (line: string) => line.endsWith(` ${text}`) || line.endsWith(` '${text}'`);
  match(({ action }, { commandLines }) => action.type === 'shell' && commandLines.some(endsIn(action.command)));
  match((call, command) => runsCommands(call) && command.thread === thread);
  // zsh becomes the last command of its script, so only that program's name is left of the text.
  match(
    ({ action }, { isUnmarked, commandLines }) =>
      isUnmarked && action.type === 'shell' && commandLines.some((line) => namesProgram(action.command, line)),
  );
  const mayBeRunning = [...free].some(
    ({ isUnmarked, startedAt }) => isUnmarked && calls.some(({ at = 0 }) => startedAt >= at - slackMs),
  );
  for (const call of calls) {
    const command = matched.get(call) ?? seenRunning.get(call.action);
    if (command) matched.set(call, command);
    // A script is not remembered, as it may go on to ask about its next command.
    if (command && call.action.type === 'shell') seenRunning.set(call.action, { ...command, commandLines: [] });
  }
  return { running: matched, mayBeRunning };
}

function namesProgram(script: string, commandLine: string): boolean {
  const lastName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
  return script
    .split(/[\s;&|()]+/)
    .map(lastName)
    .includes(lastName(commandLine.trim().split(' ')[0] ?? ''));
}

/** Such a command becomes another user's process, which is not in view. */
export function changesUser({ action }: OpenCall): boolean {
  return action.type === 'shell' && /(^|[\s;&|(])(sudo|doas|su|pkexec|run0)\s/.test(action.command);
}

export function runsCommands({ action }: OpenCall): boolean {
  return action.type === 'shell' || (action.type === 'other' && action.name === 'script');
}
