import { startServer } from '../../features/serve/server.ts';
import type { Context } from '../context.ts';
import { Failure } from '../failure.ts';
import { whileWatching } from '../watching.ts';

export function serve(context: Context): Promise<number> {
  const { port = 0 } = context.flags;
  return whileWatching(context, async ({ fleet, feed, stopped }) => {
    const server = await startServer({ fleet, feed, port }).catch((error: NodeJS.ErrnoException) => {
      const cause = error.code === 'EADDRINUSE' ? 'it is in use' : error.message;
      throw new Failure(`cannot listen on port ${port}: ${cause}. --port 0 picks a free one`);
    });
    await context.print(`${server.url}\n`);
    await stopped;
    server.close();
  });
}
