import type { Transport } from '../../transports/transport.ts';
import {
  COMMAND_TIMEOUT_SECONDS,
  KILLED,
  SLOW_COMMAND_TIMEOUT_SECONDS,
  Unreachable,
  type Machine,
  type Source,
} from '../source.ts';
import { isFolder, walkFiles } from '../walk.ts';
import { Connection } from './connection.ts';
import { filesLacking, readFiltered } from './filters.ts';
import { areAlive, run } from './run.ts';
import { shellFiles } from './shell-files.ts';
import { watchRemotely } from './watch.ts';

/** Longer than a command may run, so that a slow one is not taken for a dead mount. */
const STALL_MS = COMMAND_TIMEOUT_SECONDS * 1000 + 500;

export interface RemoteOptions {
  /** The environment in which the transport's program is found and run. */
  env: Machine['env'];
  now: () => number;
}

/** A machine that a transport can reach. It needs only a POSIX shell and the usual tools there, and writes nothing. */
export function remoteSource(transport: Transport, { env, now }: RemoteOptions): Source {
  let connection: Connection | undefined;
  /** One shell answers in order, so slow commands get another, once there is one to run. */
  let slowConnection: Connection | undefined;

  /** One that has failed stays in place until the next `connect`. */
  function current(): Connection {
    if (!connection) throw new Unreachable('lost', 'not connected');
    return connection;
  }

  const files = shellFiles(current);
  return {
    connect() {
      if (!connection || connection.failure) connection = new Connection({ transport, env, now, stallMs: STALL_MS });
      return connection.use(async ({ machine }) => machine);
    },
    walk: (roots, onUnreadable) => walkFiles(files, roots, onUnreadable),
    list: files.list,
    stat: async (paths) => (await files.inspect(paths)).map((info) => (isFolder(info) ? undefined : info)),
    read: files.read,
    readLinks: files.readLinks,
    async run(commands, input) {
      const ready = await current().use(async ({ link }) => link);
      if (input !== undefined)
        return Promise.all(commands.map((command) => run(ready, command, COMMAND_TIMEOUT_SECONDS, input)));
      // Each on its own, so that one which has run is not run again when another shell takes over.
      return Promise.all(
        commands.map((command) => current().use(({ link }) => run(link, command, COMMAND_TIMEOUT_SECONDS))),
      );
    },
    async runSlow(command) {
      if (!slowConnection || slowConnection.failure) slowConnection = new Connection({ transport, env, now });
      return slowConnection
        .use(({ link }) => run(link, command, SLOW_COMMAND_TIMEOUT_SECONDS))
        .catch(() => ({ status: KILLED, stdout: '' }));
    },
    filters: {
      filesLacking: (some, patterns) => current().use(({ link }) => filesLacking(link, some, patterns)),
      read: async (range, filter) =>
        (await current().use(({ link }) => readFiltered(link, range, filter))) ?? (await files.read([range]))[0]!,
    },
    areAlive: (pids) => current().use(({ link }) => areAlive(link, pids)),
    watch: (roots, list, onChange, hints) => watchRemotely(current(), { roots, list, onChange, ...hints }, now),
    close() {
      connection?.close();
      slowConnection?.close();
    },
  };
}
