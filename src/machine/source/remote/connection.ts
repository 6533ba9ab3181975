import { log } from '../../log.ts';
import type { Transport } from '../../transports/transport.ts';
import { Unreachable, type Machine } from '../source.ts';
import { DeadMounts, MOUNT_FUNCTIONS, readStallingMounts } from './dead-mounts.ts';
import { describeMachine } from './describe.ts';
import { DISK_FUNCTIONS } from './disk.ts';
import { FILTER_FUNCTIONS } from './filters.ts';
import { Link } from './link.ts';
import { LIST_FUNCTIONS, SYMLINK_FUNCTIONS } from './names.ts';
import { READ_FUNCTIONS } from './read.ts';
import { RUN_FUNCTIONS } from './run.ts';
import { ReadSlicer } from './slicer.ts';

const FUNCTIONS = [
  DISK_FUNCTIONS,
  FILTER_FUNCTIONS,
  LIST_FUNCTIONS,
  MOUNT_FUNCTIONS,
  READ_FUNCTIONS,
  RUN_FUNCTIONS,
  SYMLINK_FUNCTIONS,
];

export interface ConnectionOptions {
  /** Absent for a shell on this machine. */
  transport?: Transport;
  /** The environment in which the transport's program is found and run. */
  env: Machine['env'];
  now: () => number;
  /** How long a request may go unanswered before a dead mount is suspected. Absent where no path is asked about. */
  stallMs?: number;
}

/** A shell that is ready for requests. */
export interface HostShell {
  link: Link;
  machine: Machine;
  slicer: ReadSlicer;
  deadMounts: DeadMounts;
  stallingMounts: string[];
  pid: string;
  hostName: string;
}

/**
 * Keeps one shell on a host. A shell that touches a dead mount blocks for good, and all the requests behind it. So when
 * one stalls, a second is started to find which mounts are dead. If any is, that one takes over, and keeps away from them.
 */
export class Connection {
  readonly #options: ConnectionOptions;
  readonly #links = new Set<Link>();
  #shell: Promise<HostShell>;
  #current: HostShell | undefined;
  #failure: Unreachable | undefined;
  #isDiagnosing = false;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.#shell = this.#open().then((shell) => this.#adopt(shell));
    this.#shell.catch((error: unknown) => error instanceof Unreachable && this.close(error));
  }

  /** Once it has failed, every call rejects, even an empty one. */
  get failure(): Unreachable | undefined {
    return this.#failure ?? (this.#isDiagnosing ? undefined : this.#current?.link.failure);
  }

  /** Makes a call on the current shell, and again on the next if that takes over first. */
  async use<Result>(call: (shell: HostShell) => Promise<Result>): Promise<Result> {
    const shell = await this.#shell;
    try {
      if (shell.link.failure) throw shell.link.failure;
      return await call(shell);
    } catch (error) {
      if (shell === (await this.#shell)) throw error;
      return this.use(call);
    }
  }

  close(failure = new Unreachable('lost', 'connection closed')): void {
    this.#failure ??= failure;
    for (const link of this.#links) link.close(failure);
  }

  async #open(): Promise<HostShell> {
    const { transport, env, now } = this.#options;
    if (this.#failure) throw this.#failure;
    const link = new Link(transport, env);
    this.#links.add(link);
    const [machine, stallingMounts, { body }] = await Promise.all([
      describeMachine(link, now),
      readStallingMounts(link),
      link.request(`${FUNCTIONS.join('')}\nfw_out="$$ $(uname -n)"`),
    ]);
    const [pid = '', hostName = ''] = body.toString().split(' ');
    return {
      link,
      machine,
      slicer: new ReadSlicer(link),
      deadMounts: new DeadMounts(link),
      stallingMounts,
      pid,
      hostName,
    };
  }

  #adopt(shell: HostShell): HostShell {
    // On this machine a second shell costs little, and finds the mounts made since the first began.
    const { transport, stallMs } = this.#options;
    if (stallMs && (shell.stallingMounts.length > 0 || !transport))
      shell.link.onStall(stallMs, () => void this.#diagnose(shell));
    return (this.#current = shell);
  }

  async #diagnose(stalled: HostShell): Promise<void> {
    if (this.#isDiagnosing) return;
    this.#isDiagnosing = true;
    try {
      const next = await this.#open();
      await next.deadMounts.probe(next.stallingMounts);
      // With no mount newly dead, the request is only slow, and the link's own timeout decides.
      if (next.deadMounts.paths.every((mount) => stalled.deadMounts.paths.includes(mount))) return;
      log('mounts do not answer', { mounts: next.deadMounts.paths.join(' ') });
      this.#shell = Promise.resolve(this.#adopt(next));
      // It would not notice that its input has closed. One name may stand for several machines, each with its own pids.
      if (next.hostName === stalled.hostName)
        await next.link.request(`kill -s KILL -- -${stalled.pid} || kill -s KILL ${stalled.pid}`);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
    } finally {
      for (const link of this.#links) if (link !== this.#current?.link && this.#links.delete(link)) link.close();
      this.#isDiagnosing = false;
    }
  }
}
