// Which of a thread's open calls have a process. The transcript is the same before and after an approval.
import type { Process } from '../../../machine/processes/inspector.ts';
import type { OpenCall } from '../../../session/session.ts';
import { descendants } from '../../shared/family.ts';
import type { CodexScene, Runner } from './threads.ts';

/** macOS gives start times in whole seconds. */
const SLACK = { darwin: 1000, other: 50 };

/** The processes of one command. */
export interface Command {
  thread: string | undefined;
  callId: string | undefined;
  /** Of its oldest process: a job in the background keeps forking. */
  startedAt: number;
  processes: Process[];
  /** Its network goes through Codex's proxy, which can stop it to ask. */
  proxied: boolean;
  /** Its processes have gone, though its call is still open. */
  ended?: boolean;
}

/** A command's process ends a moment before its item is written, and must not look as if it had never begun. */
const seenRunning = new WeakMap<OpenCall, Command>();

export async function commandsOf(runner: Runner, { inspector }: CodexScene): Promise<Command[]> {
  const below = descendants(runner.process, (await inspector.processes()) ?? []);
  const details = await inspector.details(below);
  const commands = new Map<string, Command>();
  const rootOf = new Map<number, number>();
  for (const process of below) {
    const {
      CODEX_THREAD_ID: thread,
      CODEX_TOOL_CALL_ID: callId,
      CODEX_NETWORK_PROXY_ACTIVE: proxied,
    } = details.get(process.pid)?.env ?? {};
    const root = rootOf.get(process.parentPid) ?? process.pid;
    rootOf.set(process.pid, root);
    const key = callId ?? String(root);
    const command = commands.get(key) ?? {
      thread,
      callId,
      startedAt: Infinity,
      processes: [],
      proxied: Boolean(proxied),
    };
    command.startedAt = Math.min(command.startedAt, process.startedAt);
    command.processes.push(process);
    commands.set(key, command);
  }
  return [...commands.values()];
}

/** A cell's commands run under ids that the transcript learns only when they end, so they go by their words and times. */
export function matchCommands(
  thread: string,
  calls: readonly OpenCall[],
  commands: readonly Command[],
  platform: string,
): Map<OpenCall, Command> {
  const slack = platform === 'darwin' ? SLACK.darwin : SLACK.other;
  const matched = new Map<OpenCall, Command>();
  const free = new Set(commands.filter((command) => (command.thread ?? thread) === thread));
  const match = (fits: (call: OpenCall, command: Command) => boolean): void => {
    for (const call of calls.filter((open) => !matched.has(open))) {
      const command = [...free].find((each) => each.startedAt >= (call.at ?? 0) - slack && fits(call, each));
      if (!command) continue;
      free.delete(command);
      matched.set(call, command);
    }
  };
  match((call, { callId }) => callId === call.id);
  match(
    ({ action }, command) => action.type === 'shell' && !isDirect(command, calls) && spells(command, action.command),
  );
  match(({ action }, command) => runsCommands(action) && command.thread === thread && !isDirect(command, calls));

  for (const call of calls) {
    const command = matched.get(call) ?? seenRunning.get(call);
    // A script may go on to ask about its next command.
    if (command && call.action.type === 'shell') seenRunning.set(call, { ...command, processes: [], ended: true });
    if (command) matched.set(call, command);
  }
  return matched;
}

export function runsCommands(action: OpenCall['action']): boolean {
  return action.type === 'shell' || (action.type === 'other' && action.name === 'script');
}

function isDirect({ callId }: Command, calls: readonly OpenCall[]): boolean {
  return calls.some(({ id }) => id === callId);
}

function spells({ processes }: Command, text: string): boolean {
  // The text ends a command line, or a long script that first restores the shell's settings.
  const spelled = [` ${text}`, ` '${text}'`];
  return processes.some(({ argv }) => spelled.some((ending) => ` ${argv.join(' ')}`.trimEnd().endsWith(ending)));
}
