import type { Duplex } from 'node:stream';
import type { Answering, HomeAccess } from '../../adapters/answering.ts';
import { hooksFolderOn, type FleetOptions, type HostSpec } from '../../fleet/options.ts';
import { assertTouchable } from '../../machine/own-files.ts';
import type { Machine } from '../../machine/source/source.ts';
import type { SessionState } from '../../session/state.ts';

export interface AnswerOptions extends Pick<FleetOptions, 'hosts' | 'adapters' | 'now'> {
  /** Ours, in which a transport's program is run. */
  env: Machine['env'];
}

export interface Channel {
  answering: Answering;
  access: HomeAccess;
  host: HostSpec;
  machine: Machine;
}

export function hasChannel({ adapters }: AnswerOptions, { vendor }: SessionState): boolean {
  return adapters.some((adapter) => adapter.vendor === vendor && adapter.answering);
}

/** The way to the agent home that a session lives in; `undefined` if its vendor has none. */
export async function channelTo(options: AnswerOptions, state: SessionState): Promise<Channel | undefined> {
  const host = options.hosts.find(({ name }) => name === state.host);
  const load = options.adapters.find(({ vendor }) => vendor === state.vendor)?.answering;
  if (!host || !load) return undefined;
  const [answering, machine] = await Promise.all([host.answering ?? load(), host.source.connect()]);
  const access: HomeAccess = {
    home: state.home,
    hooksFolder: hooksFolderOn(host, machine),
    source: host.source,
    connect: (socket, relay) => (host.transport ? runRelay(host, relay, options.env) : connectHere(socket)),
  };
  return { answering, access, host, machine };
}

async function connectHere(socket: string): Promise<Duplex> {
  assertTouchable(socket);
  const [{ connect }, { realpath }] = await Promise.all([import('node:net'), import('node:fs/promises')]);
  // A socket's address holds only about 100 bytes, which is why an agent's home may have just a link to it.
  return connect(await realpath(socket));
}

async function runRelay({ transport }: HostSpec, relay: readonly string[], env: Machine['env']): Promise<Duplex> {
  const [{ Duplex }, { spawnOn }] = await Promise.all([
    import('node:stream'),
    import('../../machine/transports/spawn.ts'),
  ]);
  // A login may print a banner, which must not be taken for the socket's first bytes.
  const mark = `relay-${Math.random().toString(36).slice(2)}`;
  const child = spawnOn(transport, ['sh', '-c', 'echo "$0"; exec "$@"', mark, ...relay], env);
  child.process.stderr.resume();
  const readable = after(`${mark}\n`, child.process.stdout);
  return Duplex.from({ readable, writable: child.process.stdin }).on('close', () => child.end());
}

async function* after(mark: string, chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (!head) {
      yield chunk;
      continue;
    }
    head = Buffer.concat([head, chunk]);
    const at = head.indexOf(mark);
    if (at < 0) continue;
    yield head.subarray(at + mark.length);
    head = undefined;
  }
}
