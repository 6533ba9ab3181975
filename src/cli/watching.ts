import type { Fleet } from '../fleet/fleet.ts';
import { watchFleet } from '../fleet/open.ts';
import { type Feed, openFeed } from '../features/serve/feed.ts';
import { openServices } from './services.ts';
import type { Context } from './context.ts';
import { EXIT } from './failure.ts';
import { withoutOptimiser } from './optimiser.ts';
import { warnOfOutages } from './warnings.ts';
import { rowOf } from './summaries.ts';

interface WatchContext {
  fleet: Fleet;
  feed: Feed;
  /** Aborts on SIGINT, SIGTERM or SIGHUP. */
  until: AbortSignal;
  stopped: Promise<unknown>;
}

/** Runs `work` while the fleet is watched with no dashboard, until a signal ends it. */
export async function whileWatching(
  context: Context,
  work: (watching: WatchContext) => Promise<unknown>,
  onNotice?: (line: string) => void,
): Promise<number> {
  const stop = new AbortController();
  const stopped = context.interrupted().then(() => stop.abort());
  const options = await context.fleetOptions();
  const fleet = watchFleet(options);
  const { summaries, close } = await openServices(context, options, fleet, onNotice);
  warnOfOutages(context, fleet);
  let lastProblem: string | undefined;
  summaries?.subscribe(() => {
    const problem = summaries.problem();
    if (problem && problem !== lastProblem) context.warn(problem);
    lastProblem = problem;
  });
  const feed = openFeed(fleet, (state) => rowOf(state, summaries), summaries);
  try {
    await withoutOptimiser(() => Promise.race([work({ fleet, feed, until: stop.signal, stopped }), stopped]));
    return EXIT.ok;
  } finally {
    close();
    fleet.close();
  }
}
