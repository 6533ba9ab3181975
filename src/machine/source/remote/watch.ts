import { quoteArgv } from '../../../shell/quote.ts';
import { isBelow } from '../file-list.ts';
import { everyPoll } from '../poll-timer.ts';
import { Unreachable, type Watch } from '../source.ts';
import { WatchedTree, type WatchRequest } from '../watched-tree.ts';
import { isAbsolutePath } from './arguments.ts';
import type { Connection, HostShell } from './connection.ts';
import { findCommand, infoIn, parseListing, statCommand, type StatListing } from './disk.ts';
import type { Link } from './link.ts';
import { shellFiles } from './shell-files.ts';

const POLLS_PER_SEARCH = 5;
/** A search that takes less shows an append soon enough, so the likely files need no check of their own before it. */
const QUICK_SEARCH_MS = 100;
/** How far our estimate of the host's clock may be off. */
const CLOCK_ERROR_MS = 2000;
/** After a longer gap between searches, something may have changed and already be too old to list. */
const MAX_SEARCH_GAP_MS = 60_000;
const MAX_CHECKED_LINKS = 200;

let lastCommandId = 0;

/** Polls over a connection, at a few bytes a poll while nothing changes. It ends with the connection. */
export function watchRemotely(connection: Connection, request: WatchRequest, now: () => number): Watch {
  let clockOffset = 0;
  const roots = request.roots.filter(isAbsolutePath);
  const tree = new WatchedTree(
    shellFiles(() => connection),
    { ...request, roots },
    () => now() + clockOffset,
  );
  const [checkLikely, checkLinks, findRecent] = [storedCommand(), storedCommand(), storedCommand()];
  let polls = 0;
  let searchedAt = -Infinity;
  let searchTests: string[] = [];
  let isSearchQuick = false;
  let isPolling = false;

  async function check(stored: StoredCommand, paths: readonly string[]): Promise<void> {
    if (paths.length === 0) return;
    // The plain call knows how to keep away from a dead mount.
    if (await connection.use(async ({ deadMounts }) => deadMounts.paths.length > 0)) return tree.check(paths);
    const listing = await connection.use((shell) => stored(shell, statCommand(paths)));
    if (listing) await takeIn(listing, paths);
  }

  function takeIn(listing: StatListing, paths: readonly string[]): Promise<void> {
    const infos = paths.map((path) => infoIn(listing, path));
    return tree.takeIn(paths, infos);
  }

  async function search(): Promise<void> {
    const gap = Math.abs(now() - searchedAt);
    searchedAt = now();
    clockOffset = await connection.use(async ({ machine }) => machine.clockOffset);
    if (gap > MAX_SEARCH_GAP_MS) {
      searchTests = await connection.use(({ link }) => changedSince(link, searchedAt + clockOffset - CLOCK_ERROR_MS));
      return tree.walk(tree.roots);
    }

    await tree.walk(tree.unsettled());
    const links = tree.links();
    await check(checkLinks, links.slice(0, MAX_CHECKED_LINKS));
    const tops = [...tree.roots, ...links].filter((path) => tree.hasFolder(path));
    const listing = await connection.use(async (shell) => {
      const dead = shell.deadMounts.paths;
      const isStalled = dead.length > 0 ? await shell.deadMounts.sift(tops) : [];
      const safe = tops.filter((top, index) => !isStalled[index] && !dead.some((mount) => isBelow(top, mount)));
      return safe.length > 0 ? findRecent(shell, findCommand(safe, searchTests)) : undefined;
    });
    const paths = [...(listing?.keys() ?? [])].filter((path) => listing?.get(path) !== 'link');
    if (listing) await takeIn(listing, paths);
  }

  async function poll(): Promise<void> {
    const isSearchDue = polls++ % POLLS_PER_SEARCH === 0;
    if (polls > 1 && (!isSearchDue || !isSearchQuick)) await check(checkLikely, [...tree.roots, ...tree.likelyFiles()]);
    if (!isSearchDue) return;
    const start = performance.now();
    await search();
    isSearchQuick = performance.now() - start < QUICK_SEARCH_MS;
  }

  function stop(): void {
    stopPolling();
    tree.stop();
  }

  const stopPolling = everyPoll(() => {
    if (isPolling) return;
    isPolling = true;
    poll().then(
      () => (isPolling = false),
      (error: unknown) => {
        if (!(error instanceof Unreachable)) throw error;
        stop();
      },
    );
  });
  return { pollingBecause: undefined, stop };
}

/**
 * The tests by which `find` lists what changed in the last ten minutes, which leaves room for a file server's clock to be off.
 * A `chmod`, or a copy that keeps its times, shows only in the ctime. But every file of a home that was just restored has
 * a new one, so a file's counts only after the last walk. Only GNU's `find` can tell that.
 */
async function changedSince(link: Link, walkedAt: number): Promise<string[]> {
  const afterWalk = ['-newerct', `@${Math.floor(walkedAt / 1000)}`];
  const { status } = await link.request(`find / -prune ${quoteArgv(afterWalk)} >/dev/null`);
  const byCtime = status === 0 ? ['(', '-type', 'd', '-o', ...afterWalk, ')'] : ['-type', 'd'];
  return ['(', '-mmin', '-10', '-o', ...byCtime, '-cmin', '-10', ')'];
}

/** Gives what a command finds, unless that is the same as last time. */
type StoredCommand = (shell: HostShell, command: string) => Promise<StatListing | undefined>;

/** The remote shell remembers the command and its last output, so that neither crosses the link twice. */
function storedCommand(): StoredCommand {
  const name = `fw_stored${++lastCommandId}`;
  let last: { link: Link; command: string } | undefined;
  return async ({ link, machine }, command) => {
    const definition =
      last?.link === link && last.command === command ? '' : `${name}() { ${command}; }; ${name}=never; `;
    last = { link, command };
    const script = `${definition}fw_now=$(${name}); [ "$fw_now" != "$${name}" ] && ${name}=$fw_now fw_out=$fw_now`;
    const { body, status } = await link.request(script);
    return status === 0 ? parseListing(body, machine.uid) : undefined;
  };
}
