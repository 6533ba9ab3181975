import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import type { TmuxServer } from './tmux/server.ts';

/** The terminal that fleetwatch itself runs in. */
export interface UserTerminal {
  env: NodeJS.ProcessEnv;
  write: (text: string) => void;
  /** For a process that has been reading keys. It lasts until the process next listens for them. */
  stopReading?: () => void;
  /** The server that it runs under, if any. */
  tmux?: TmuxServer;
}

/** Runs a command on the user's terminal, and resolves to whether it ended well. */
export async function runOnTerminal(
  [program = '', ...words]: readonly string[],
  { env, stopReading }: UserTerminal,
): Promise<boolean> {
  // Node goes on reading after its last listener has left, and would take the command's keys. It can be stopped a tick later.
  await setImmediate();
  stopReading?.();
  const [status]: unknown[] = await once(spawn(program, words, { env, stdio: 'inherit' }), 'exit').catch(() => []);
  return status === 0;
}

/** Puts text on the clipboard of the terminal that the user sits at, even across ssh, with OSC 52. */
export async function copyToClipboard(text: string, { env, write, tmux }: UserTerminal): Promise<void> {
  write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  if (!tmux) return;
  // By default tmux ignores that sequence from a pane, but sends it itself for a buffer.
  const [program = '', ...words] = tmux.argv(['load-buffer', '-w', '-']);
  await new Promise((resolve) => {
    execFile(program, words, { env, timeout: 2000 }, resolve).stdin?.on('error', resolve).end(text);
  });
}
