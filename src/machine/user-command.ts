import { spawn } from 'node:child_process';
import { onExit } from 'signal-exit';
import { signalGroup } from './signals.ts';
import { clip, oneLine } from '../text/clean.ts';

export interface UserCommand {
  /** A line for `sh`, as the user wrote it. Nothing is ever added to it. */
  line: string;
  env: NodeJS.ProcessEnv;
  cwd?: string;
  timeout: number;
}

/** How much of each output stream is kept. */
const MAX_OUTPUT = 16 * 1024;
/** Each holds three descriptors, and a hundred turns can end at once. */
const MAX_RUNNING = 16;

/** How many are running or waiting for their turn. */
let unfinished = 0;
const waiting: (() => void)[] = [];

/** Gives the command `input` on stdin, and resolves to its stdout. It rejects with one line that says what went wrong. */
export async function runUserCommand(command: UserCommand, input: string): Promise<string> {
  if (++unfinished > MAX_RUNNING) await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await start(command, input);
  } finally {
    unfinished--;
    waiting.shift()?.();
  }
}

function start({ line, env, cwd, timeout }: UserCommand, input: string): Promise<string> {
  return new Promise((resolve, reject) => {
    // In a session of its own, it cannot draw over the dashboard, and all that it starts can be ended with it.
    const child = spawn('/bin/sh', ['-c', line], { env, cwd, detached: true });
    const output = { stdout: '', stderr: '' };
    const forget = onExit(kill);
    const timer = setTimeout(() => {
      kill();
      finish(`took more than ${timeout / 1000} s`);
    }, timeout);

    function kill(): void {
      if (child.pid !== undefined) signalGroup(child.pid, 'SIGKILL');
    }

    function finish(problem?: string): void {
      clearTimeout(timer);
      forget();
      if (problem === undefined) resolve(output.stdout);
      else reject(new Error(clip(oneLine(problem), 200)));
    }

    child.on('error', (error) => finish(`could not start: ${error.message}`));
    // With no descriptors left, it has no streams either.
    if (child.pid === undefined) return;
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => {
        if (output[name].length < MAX_OUTPUT) output[name] += text;
      });
    }
    // It need not read its input.
    child.stdin.on('error', () => {}).end(input);
    child.on('close', (status, signal) => {
      finish(
        status === 0 ? undefined : `ended with ${signal ?? `status ${status}`}${output.stderr && `: ${output.stderr}`}`,
      );
    });
  });
}
