import type { Transport } from '../../transports/transport.ts';
import { poll } from '../poll.ts';
import { Unreachable, type Machine, type Source } from '../source.ts';
import { ENTRY_FUNCTIONS, filesBelow, findAll, stat } from './entries.ts';
import { describeMachine } from './describe.ts';
import { Link } from './link.ts';
import { LIST_FUNCTIONS, listFolder, readLinks, SYMLINK_FUNCTIONS } from './names.ts';
import { RemotePoller } from './poller.ts';
import { ReadSlicer } from './slicer.ts';
import { read, READ_FUNCTIONS } from './read.ts';
import { run, RUN_FUNCTIONS } from './run.ts';

const FUNCTIONS = [ENTRY_FUNCTIONS, LIST_FUNCTIONS, READ_FUNCTIONS, RUN_FUNCTIONS, SYMLINK_FUNCTIONS].join('');

export interface RemoteOptions {
  /** The environment in which the transport's program is found and run. */
  env: Machine['env'];
  now: () => number;
}

interface Connection {
  link: Link;
  slicer: ReadSlicer;
  machine: Promise<Machine>;
}

/** A machine that a transport can reach. It needs only a POSIX shell and the usual tools there, and writes nothing. */
export function remoteSource(transport: Transport, { env, now }: RemoteOptions): Source {
  let connection: Connection | undefined;

  /** A link that has failed stays in place, and rejects every call, even an empty one, until the next `connect`. */
  function current(): Connection {
    if (!connection) throw new Unreachable('lost', 'not connected');
    if (connection.link.failure) throw connection.link.failure;
    return connection;
  }

  return {
    connect() {
      if (!connection || connection.link.failure) {
        const link = new Link(transport, env);
        connection = { link, slicer: new ReadSlicer(link), machine: prepare(link, now) };
      }
      return connection.machine;
    },
    async walk(folders) {
      const entries = await findAll(current().link, folders);
      return folders.map((folder) => filesBelow(folder, entries));
    },
    list: async (folders) => Promise.all(folders.map(listFolder.bind(undefined, current().link))),
    stat: async (paths) => stat(current().link, paths),
    read: async (ranges) => read(current().link, current().slicer, ranges),
    readLinks: async (paths) => readLinks(current().link, paths),
    run: async (commands) => Promise.all(commands.map(run.bind(undefined, current().link))),
    watch(folders, list, onChange, inUse) {
      if (!connection) throw new Error('a watch needs a connection');
      const poller = new RemotePoller(connection.link, folders, list, now);
      return { pollingBecause: undefined, stop: poll(list, onChange, poller, inUse) };
    },
    close: () => connection?.link.close(),
  };
}

async function prepare(link: Link, now: () => number): Promise<Machine> {
  try {
    const [machine] = await Promise.all([describeMachine(link, now), link.request(FUNCTIONS)]);
    return machine;
  } catch (error) {
    if (error instanceof Unreachable) link.close(error);
    throw error;
  }
}
