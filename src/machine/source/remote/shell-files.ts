import { parentOf } from '../file-list.ts';
import { split } from '../mounts.ts';
import { readError, Unreachable, type ByteRange, type Machine, type Source } from '../source.ts';
import { stalledFolder, type Disk, type Tree } from '../walk.ts';
import { Connection, type HostShell } from './connection.ts';
import { inspect, scan } from './disk.ts';
import { listFolder, readLinks } from './names.ts';
import { read } from './read.ts';

/** On this machine no network lies between us and the shell, so a short silence is already suspect. */
const LOCAL_STALL_MS = 250;
/** After a local shell has hung for no reason that it could find, what it would read is left out for this long. */
const LOCAL_RETRY_MS = 30_000;

export type FileCalls = Disk & Pick<Source, 'list' | 'read' | 'readLinks'>;
export type ShellFiles = FileCalls & { close(): void };

/** Makes one batch call on a shell. `stalled` answers for an item that cannot be asked about. */
type BatchCaller = <Item, Result>(
  items: readonly Item[],
  pathOf: (item: Item) => string,
  call: (shell: HostShell, items: readonly Item[]) => Promise<Result[]>,
  stalled: (item: Item) => Result,
) => Promise<Result[]>;

/** The file calls over a connection, which keep away from the mounts that it has found dead. */
export function shellFiles(connection: () => Connection): FileCalls {
  return fileCalls(callerOn(connection));
}

/** The same through a shell on this machine. A failure costs only the paths asked about, since the machine is not down. */
export function localShellFiles(env: Machine['env']): ShellFiles {
  // Whatever the user's PATH holds may itself be on the dead mount.
  const options = { env: { PATH: `/usr/bin:/bin:${env.PATH ?? ''}` }, now: Date.now, stallMs: LOCAL_STALL_MS };
  let connection = new Connection(options);
  let retryAt: number | undefined;
  const call = callerOn(() => connection);
  const files = fileCalls(async (items, pathOf, each, stalled) => {
    if (retryAt !== undefined && performance.now() > retryAt)
      [connection, retryAt] = [new Connection(options), undefined];
    return call(items, pathOf, each, stalled).catch((error: unknown) => {
      if (!(error instanceof Unreachable)) throw error;
      retryAt ??= performance.now() + LOCAL_RETRY_MS;
      return items.map(stalled);
    });
  });
  return {
    ...files,
    close() {
      retryAt = Infinity;
      connection.close();
    },
  };
}

function callerOn(connection: () => Connection): BatchCaller {
  return async (items, pathOf, call, stalled) =>
    connection().use(async (shell) => {
      const isStalled = shell.deadMounts.paths.length > 0 ? await shell.deadMounts.sift(items.map(pathOf)) : [];
      return split(
        items,
        isStalled,
        (some) => call(shell, some),
        async (some) => some.map(stalled),
      );
    });
}

function fileCalls(call: BatchCaller): FileCalls {
  const nothing = (): undefined => undefined;
  const stalledTree = (path: string): Tree => ({ files: [], folders: [stalledFolder(path)], links: [] });
  const pathOf = ({ path }: ByteRange): string => path;
  return {
    inspect: (paths) =>
      call(paths, String, ({ link, machine }, some) => inspect(link, machine.uid, some), stalledFolder),
    scan: (paths) =>
      call(
        paths,
        String,
        ({ link, machine, deadMounts }, some) => scan(link, machine.uid, some, deadMounts.paths),
        stalledTree,
      ),
    list: (folders) =>
      call(folders, String, ({ link }, some) => Promise.all(some.map((folder) => listFolder(link, folder))), nothing),
    read: (ranges) =>
      call(
        ranges,
        pathOf,
        ({ link, slicer }, some) => read(link, slicer, some),
        () => readError('ETIMEDOUT'),
      ),
    readLinks: (paths) => call(paths, parentOf, ({ link }, some) => readLinks(link, some), nothing),
  };
}
