import { userInfo } from 'node:os';
import { listFolder, readLink, readRange, statFile } from './local/files.ts';
import { CommandRunner } from './local/run.ts';
import { walkFolder } from './local/walk.ts';
import { LocalWatch } from './local/watch.ts';
import type { Machine, Source, Watch } from './source.ts';

/** This machine. Its file calls are synchronous, which costs a fraction of a trip through Node's thread pool. */
export function localSource(env: Machine['env']): Source {
  const watches: Watch[] = [];
  const runner = new CommandRunner(env);
  return {
    connect: async () => ({
      platform: process.platform,
      uid: process.getuid?.() ?? -1,
      home: env.HOME || userInfo().homedir,
      env,
      clockOffset: 0,
      readSize: 1024 * 1024,
    }),
    walk: (folders) => Promise.all(folders.map((folder) => walkFolder(folder))),
    list: async (folders) => folders.map(listFolder),
    stat: async (paths) => paths.map(statFile),
    read: (ranges) => Promise.all(ranges.map(readRange)),
    readLinks: async (paths) => paths.map(readLink),
    run: (commands) => Promise.all(commands.map((command) => runner.run(command))),
    watch(folders, list, onChange, inUse) {
      const watch = new LocalWatch(folders, list, onChange, inUse);
      watches.push(watch);
      return watch;
    },
    close() {
      for (const watch of watches.splice(0)) watch.stop();
      runner.close();
    },
  };
}
