import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { onExit } from 'signal-exit';
import { quoteArgv } from '../../../shell/quote.ts';
import { KILL_FUNCTIONS } from '../kill.ts';
import { CANNOT_RUN, KILLED, MISSING_PROGRAM, type CommandResult, type Machine } from '../source.ts';

/** Only a command that has run for this long is ended with us. Others end by themselves, and catching signals has a cost. */
const MAY_HANG_AFTER_MS = 250;

/**
 * Runs commands one after another through one small `sh`, which ends when this process does. Node starts a child by
 * copying its own memory map, which costs three times what a call to tmux does.
 */
export class CommandRunner {
  readonly #env: Machine['env'];
  readonly #timeoutMs: number;
  #shell: ChildProcessWithoutNullStreams | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #runningPid: string | undefined;

  constructor(env: Machine['env'], timeoutSeconds: number) {
    this.#timeoutMs = timeoutSeconds * 1000;
    this.#env = env;
  }

  run(command: readonly string[], input?: string): Promise<CommandResult> {
    const result = this.#queue.then(() => this.#run(command, input));
    this.#queue = result;
    return result;
  }

  close(): void {
    if (this.#runningPid) kill(this.#runningPid);
    this.#runningPid = undefined;
    for (const stream of this.#shell?.stdio ?? []) stream?.destroy();
    this.#shell?.kill('SIGKILL');
    this.#shell = undefined;
  }

  async #run(command: readonly string[], input: string | undefined): Promise<CommandResult> {
    if ([...command, input].some((word) => word?.includes('\0'))) return { status: MISSING_PROGRAM, stdout: '' };
    const shell = await this.#openShell();
    if (!shell) return { status: CANNOT_RUN, stdout: '' };
    const marker = `\n${Math.random().toString(36).slice(2)}:`;
    let output = '';
    return new Promise((resolve) => {
      const finish = (status: number, stdout: string): void => {
        this.#runningPid = undefined;
        clearTimeout(timer);
        clearTimeout(hangTimer);
        stopCatchingExit?.();
        shell.stdout.removeAllListeners('data');
        shell.stderr.removeAllListeners('data');
        shell.off('exit', abandon);
        resolve({ status, stdout });
      };
      const abandon = (): void => {
        if (this.#shell === shell) this.close();
        finish(KILLED, output);
      };
      const timer = setTimeout(abandon, this.#timeoutMs);
      let stopCatchingExit: (() => void) | undefined;
      const hangTimer = setTimeout(() => (stopCatchingExit = onExit(() => this.close())), MAY_HANG_AFTER_MS);
      shell.once('exit', abandon);
      shell.stderr.on('data', (text: string) => (this.#runningPid = text.match(/^\d+$/gm)?.at(-1) ?? this.#runningPid));
      shell.stdout.on('data', (text: string) => {
        output += text;
        const end = output.indexOf(marker, output.length - marker.length - 4);
        if (end >= 0 && output.endsWith('\n')) finish(Number(output.slice(end + marker.length)), output.slice(0, end));
      });
      const exec = `exec ${quoteArgv(command)}`;
      const fed = input === undefined ? `${exec} </dev/null` : `${quoteArgv(['printf', '%s', input])} 2>&- | ${exec}`;
      shell.stdin.write(`${fed} 2>/dev/null & echo $! >&2; wait $!; echo '${marker}'$?\n`);
    });
  }

  async #openShell(): Promise<ChildProcessWithoutNullStreams | undefined> {
    if (this.#shell?.exitCode === null && this.#shell.signalCode === null) return this.#shell;
    this.close();
    const shell = spawn('/bin/sh', [], { cwd: '/', env: this.#env }).on('error', () => {});
    if (shell.pid === undefined) return undefined;
    shell.unref();
    for (const stream of [shell.stdin, shell.stdout, shell.stderr] as Socket[]) stream.on('error', () => {}).unref();
    for (const stream of [shell.stdout, shell.stderr]) stream.setEncoding('utf8');
    return (this.#shell = shell);
  }
}

/** For commands of which none may wait for another. Each has a `sh` to itself, and one of those is kept for the next. */
export class SideBySideRunner {
  readonly #open: () => CommandRunner;
  readonly #busy = new Set<CommandRunner>();
  #spare: CommandRunner | undefined;

  constructor(env: Machine['env'], timeoutSeconds: number) {
    this.#open = () => new CommandRunner(env, timeoutSeconds);
  }

  async run(command: readonly string[]): Promise<CommandResult> {
    const runner = this.#spare ?? this.#open();
    this.#spare = undefined;
    this.#busy.add(runner);
    const result = await runner.run(command);
    this.#busy.delete(runner);
    if (this.#spare) runner.close();
    this.#spare ??= runner;
    return result;
  }

  close(): void {
    for (const runner of this.#busy) runner.close();
    this.#spare?.close();
  }
}

function kill(pid: string): void {
  spawn('/bin/sh', ['-c', `${KILL_FUNCTIONS}; fw_kill ${pid}`], { cwd: '/', stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}
