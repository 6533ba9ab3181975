import type { Adapter } from '../adapters/adapter.ts';
import type { Patience } from '../session/decide.ts';
import type { Source } from '../machine/source/source.ts';
import type { Transport } from '../machine/transports/transport.ts';

export interface FleetOptions {
  hosts: readonly HostSpec[];
  adapters: readonly Adapter[];
  /** How far back to look, in ms; `Infinity` for all. A live session shows whatever its age. */
  since: number;
  /** Sessions whose id starts so are shown whatever their age. */
  pinned?: string;
  /** Where checkpoints are kept; absent to keep none. */
  cacheFolder?: string;
  /** For a single look that shows no more than rows do: timelines and the like may be left out. */
  rowsOnly?: boolean;
  patience?: Partial<Patience>;
  /** How often processes are looked at, in ms. */
  refreshEvery?: number;
  /** Leaves out the sessions that ran in this folder. */
  ignoreFolder?: string;
  now: () => number;
}

export interface HostSpec {
  name: string;
  /** How the host is reached; absent for this machine. */
  transport?: Transport;
  source: Source;
  /** By vendor, the homes to read in place of the usual one. */
  homes?: Readonly<Record<string, readonly string[]>>;
  /** In place of `$XDG_STATE_HOME/fleetwatch/hooks` on that host. */
  hooksFolder?: string;
  /** The bundle of survey/worker.ts, where other threads can read this host too. */
  workerScript?: string;
}
