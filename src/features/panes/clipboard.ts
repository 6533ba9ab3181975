import { execFile } from 'node:child_process';
import { ownSocket } from './server.ts';
import type { Terminal } from './terminal.ts';

/** Puts text on the clipboard of the terminal that the user sits at, even across ssh. */
export async function copy(text: string, { env, write }: Terminal): Promise<void> {
  write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  if (ownSocket(env) === undefined) return;
  // By default tmux ignores that sequence from a pane, but sends it itself for a buffer.
  await new Promise((resolve) => {
    const child = execFile('tmux', ['load-buffer', '-w', '-'], { env, timeout: 2000 }, resolve);
    child.stdin?.on('error', resolve).end(text);
  });
}
