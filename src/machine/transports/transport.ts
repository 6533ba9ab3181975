import type { Unreachable } from '../source/source.ts';

/** A way to run commands on another host. Everything else that is remote is built on a `sh` started through one. */
export interface Transport {
  /** Tells this host from every other, whatever the user has named it. It keys the cache. */
  readonly id: string;
  readonly description: TransportDescription;
  /** The host may have this machine's files mounted, as a container or a local VM does, and so show the same sessions. */
  readonly mayShareFiles?: boolean;
  /** The local command that runs `argv` there, with its input and output on pipes. It must never prompt. */
  command(argv: readonly string[]): string[];
  /** The local command that runs a shell's command line there, on the user's terminal. */
  interactive(line: string): string[];
  /** Why a `command` ended before the host had answered. */
  explainExit(status: number, stderrLines: readonly string[]): Unreachable;
}

/** What the user is told of a transport when its host is down. */
export interface TransportDescription {
  /** Such as `ssh`. */
  program: string;
  /** What to type to see whether the host can be reached. */
  checkCommand: string;
}
