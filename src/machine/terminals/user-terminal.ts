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

/** Puts text on the clipboard of the terminal that the user sits at: with OSC 52, which works across ssh, and on a Mac directly. */
export async function copyToClipboard(text: string, { env, write, tmux }: UserTerminal): Promise<void> {
  write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  // By default tmux ignores that sequence from a pane, but sends it itself for a buffer.
  if (tmux) await succeeds(tmux.argv(['load-buffer', '-w', '-']), env, text);
  // Terminal.app ignores it too, and so by default does iTerm2. `pbcopy` reads its input in the locale's encoding.
  if (isAtMac(env)) await succeeds(['pbcopy'], { ...env, LC_ALL: 'en_US.UTF-8' }, text);
}

/** Shows a notice in the Mac's Notification Centre, and resolves to whether it could. */
export async function notifyMac(title: string, body: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  // The texts are arguments, and never part of the script.
  const script = 'on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run';
  return isAtMac(env) && succeeds(['osascript', '-e', script, '--', title, body], env);
}

/** Over ssh, the Mac's clipboard and screen are not the ones that the user sits at. */
function isAtMac(env: NodeJS.ProcessEnv): boolean {
  return process.platform === 'darwin' && !env.SSH_CONNECTION;
}

function succeeds([program = '', ...words]: readonly string[], env: NodeJS.ProcessEnv, input = ''): Promise<boolean> {
  return new Promise((resolve) => {
    const child = execFile(program, words, { env, timeout: 5000 }, (error) => resolve(!error));
    child.stdin?.on('error', () => {}).end(input);
  });
}
