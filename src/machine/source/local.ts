import { userInfo } from 'node:os';
import { parentOf } from './file-list.ts';
import { inspectPath, listFolder, readLink, readRange, scanTree, statPath } from './local/files.ts';
import { pathResolver, stallingMounts } from './local/mounts.ts';
import { CommandRunner, SideBySideRunner } from './local/run.ts';
import { LocalWatch, type DiskOpener } from './local/watch.ts';
import { split } from './mounts.ts';
import type { FileCalls, ShellFiles } from './remote/shell-files.ts';
import {
  COMMAND_TIMEOUT_SECONDS,
  SLOW_COMMAND_TIMEOUT_SECONDS,
  type Machine,
  type Source,
  type Watch,
} from './source.ts';
import { isFolder, walkFiles } from './walk.ts';

/**
 * This machine. Its file calls are synchronous, which costs a fraction of a trip through Node's thread pool. But a call
 * on a dead mount never returns, and in any thread it would keep the process from exiting. So the paths that lead
 * into a mount that can stall go to a `sh`, as a remote host's do, and that can be abandoned.
 */
export function localSource(env: Machine['env']): Source {
  const watches: Watch[] = [];
  const runner = new CommandRunner(env, COMMAND_TIMEOUT_SECONDS);
  const slowRunner = new SideBySideRunner(env, SLOW_COMMAND_TIMEOUT_SECONDS);
  let shell: Promise<ShellFiles> | undefined;

  function route<Item, Result>(
    items: readonly Item[],
    pathOf: (item: Item) => string,
    direct: (item: Item) => Result | Promise<Result>,
    throughShell: (files: FileCalls, items: readonly Item[]) => Promise<Result[]>,
  ): Promise<Result[]> {
    const mounts = stallingMounts();
    if (mounts.size === 0) return Promise.all(items.map(direct));
    const resolve = pathResolver(mounts);
    return split(
      items,
      items.map((item) => resolve(pathOf(item)).mount !== undefined),
      (some) => Promise.all(some.map(direct)),
      async (some) => throughShell(await (shell ??= openShell(env)), some),
    );
  }

  const openDisk: DiskOpener = (beforeListing) => ({
    inspect: (paths) => route(paths, String, inspectPath, (files, some) => files.inspect(some)),
    scan: (paths) =>
      route(
        paths,
        String,
        (path) => scanTree(path, beforeListing),
        (files, some) => files.scan(some),
      ),
  });
  const disk = openDisk();

  return {
    connect: async () => ({
      platform: process.platform,
      uid: process.getuid?.() ?? -1,
      home: env.HOME || userInfo().homedir,
      env,
      clockOffset: 0,
      readSize: 1024 * 1024,
    }),
    walk: (roots, onUnreadable) => walkFiles(disk, roots, onUnreadable),
    list: (folders) => route(folders, String, listFolder, (files, some) => files.list(some)),
    stat: async (paths) =>
      (await route(paths, String, statPath, (files, some) => files.inspect(some))).map((info) =>
        isFolder(info) ? undefined : info,
      ),
    read: (ranges) =>
      route(
        ranges,
        ({ path }) => path,
        readRange,
        (files, some) => files.read(some),
      ),
    readLinks: (paths) => route(paths, parentOf, readLink, (files, some) => files.readLinks(some)),
    run: (commands, input) => Promise.all(commands.map((command) => runner.run(command, input))),
    runSlow: (command) => slowRunner.run(command),
    areAlive: async (pids) => pids.map(isAlive),
    watch(roots, list, onChange, hints) {
      const watch = new LocalWatch(openDisk, { roots, list, onChange, ...hints });
      watches.push(watch);
      return watch;
    },
    close() {
      for (const watch of watches.splice(0)) watch.stop();
      runner.close();
      slowRunner.close();
      void shell?.then((files) => files.close());
    },
  };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

async function openShell(env: Machine['env']): Promise<ShellFiles> {
  const { localShellFiles } = await import('./remote/shell-files.ts');
  return localShellFiles(env);
}
