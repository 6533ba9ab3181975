import { posix } from 'node:path';
import type { Adapter } from '../adapters/adapter.ts';
import type { Answering } from '../adapters/answering.ts';
import type { SilenceTimeouts } from '../session/decide.ts';
import { findFolders } from '../machine/source/glob.ts';
import type { Machine, Source } from '../machine/source/source.ts';
import type { Transport } from '../machine/transports/transport.ts';
import type { Moved } from '../store/moved.ts';
import type { Fleet } from './fleet.ts';

export interface FleetOptions {
  hosts: readonly HostSpec[];
  /** Where hosts come and go: keeps `hosts` current, and calls `onChange`, until the returned function is called. */
  followHosts?: (onChange: () => void) => () => void;
  adapters: readonly Adapter[];
  /** How far back to look, in ms; `Infinity` for all. A live session shows whatever its age. */
  since: number;
  /** Sessions whose id starts so are shown whatever their age. */
  pinned?: string;
  /** So are those that their stores know by these ids. */
  included?: ReadonlySet<string>;
  /** Where checkpoints are kept; absent to keep none. */
  cacheFolder?: string;
  /** For a single look that shows no more than rows do: timelines and the like may be left out. */
  rowsOnly?: boolean;
  /** Shows some of this machine's sessions while it is still `connecting`, before all its files have been listed. */
  showsFirstLook?: boolean;
  timeouts?: Partial<SilenceTimeouts>;
  /** The silence, in ms, after which an active session that runs no command is stalled. */
  stalledAfter?: number;
  /** How often processes are looked at, in ms. */
  refreshEvery?: number;
  /** Leaves out the sessions that ran in this folder. */
  ignoreFolder?: string;
  /** Wraps the fleet in one whose rows say more, as of the requests that can be answered. */
  overlay?: (fleet: Fleet) => Fleet;
  now: () => number;
}

export interface HostSpec {
  name: string;
  /** How the host is reached; absent for this machine. */
  transport?: Transport;
  source: Source;
  /** In place of every vendor's own channel, for a host whose agents are made up. */
  answering?: Answering;
  /** By vendor, the homes to read in place of the usual one. */
  homes?: Readonly<Record<string, readonly string[]>>;
  /** In place of `$XDG_STATE_HOME/fleetwatch/hooks` on that host. */
  hooksFolder?: string;
  /** The bundle of history/scan/worker.ts, where other threads can read this host too. */
  workerScript?: string;
}

export interface HomeSpec {
  adapter: Adapter;
  path: string;
  moved?: Moved;
}

/** The agent homes to read on a host. A leading `~/` is that host's user's home. */
export function homesOn(host: HostSpec, machine: Machine, adapters: readonly Adapter[]): HomeSpec[] {
  return adapters.flatMap((adapter) => {
    const paths = host.homes?.[adapter.vendor] ?? [adapter.home(machine)];
    const [[from], to] = [adapter.folders, adapter.movedTo?.(machine.env)];
    // Further homes are other accounts', which do not run in this environment.
    return [...new Set(paths.map((path) => resolveOn(machine, path)))].map((path, at) =>
      at === 0 && from && to ? { adapter, path, moved: { from, to: resolveOn(machine, to, path) } } : { adapter, path },
    );
  });
}

/** The homes that desktop apps keep for their agents, which only a Mac has. More can appear at any time. */
export async function desktopHomesOn(
  { source }: HostSpec,
  machine: Machine,
  adapters: readonly Adapter[],
): Promise<HomeSpec[]> {
  if (machine.platform !== 'darwin') return [];
  const found = adapters.flatMap((adapter) =>
    (adapter.macHomes ?? []).map(async (pattern) =>
      (await findFolders(source, machine.home, pattern)).map((path) => ({ adapter, path })),
    ),
  );
  return (await Promise.all(found)).flat();
}

export function hooksFolderOn(host: HostSpec, machine: Machine): string {
  return resolveOn(machine, host.hooksFolder ?? `${machine.env.XDG_STATE_HOME || '~/.local/state'}/fleetwatch/hooks`);
}

function resolveOn(machine: Machine, path: string, base = '.'): string {
  return posix.resolve(
    base,
    path.replace(/^~(?=\/|$)/, () => machine.home),
  );
}
