import type { Context } from '../context.ts';
import { whileWatching } from '../watching.ts';

/** `--notify` with no terminal to draw on: raises the notices, and prints each as a line. */
export function notify(context: Context): Promise<number> {
  return whileWatching(
    context,
    ({ stopped }) => stopped,
    (line) => void context.print(`${line}\n`),
  );
}
