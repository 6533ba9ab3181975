import { COMMAND_SECONDS, MISSING_PROGRAM, KILLED } from '../commands.ts';
import type { CommandResult, Machine } from '../source.ts';

const MAX_OUTPUT = 64 * 1024 * 1024;

export async function runCommand(
  [program = '', ...words]: readonly string[],
  env: Machine['env'],
): Promise<CommandResult> {
  // Most runs spawn nothing, and need not pay for loading this.
  const { execFile } = await import('node:child_process');
  const options = { env, timeout: COMMAND_SECONDS * 1000, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT } as const;
  return new Promise<CommandResult>((resolve) => {
    const child = execFile(program, words, options, (error, stdout) => {
      if (!error) resolve({ status: 0, stdout });
      else if (typeof error.code === 'number') resolve({ status: error.code, stdout });
      else resolve({ status: child.pid === undefined ? MISSING_PROGRAM : KILLED, stdout });
    });
    child.stdin?.end();
  }).catch(() => ({ status: MISSING_PROGRAM, stdout: '' }));
}
