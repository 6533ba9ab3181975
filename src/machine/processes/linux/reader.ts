import type { Source } from '../../source/source.ts';
import { readTexts } from './files.ts';
import { MS_PER_TICK, owner, parseArguments, parseStat, type ProcStat } from './stat.ts';
import type { Process } from '../system.ts';

/** Until this age, a process may yet rename itself, change its user or take a terminal. */
const NEW_PROCESS_MS = 5000;

export interface ProcessReading {
  /** Absent for another user's, a zombie and a kernel thread. */
  process?: Process;
  isNew?: boolean;
  helper?: boolean;
}

/** Reads processes from `/proc`, in one batch. */
export class ProcessReader {
  /** The process that did the latest reading. */
  selfPid: string | undefined;
  readonly #source: Source;
  readonly #uid: number;
  readonly #bootTime: (uptimeMs: number) => Promise<number>;

  constructor(source: Source, uid: number, now: () => number) {
    this.#source = source;
    this.#uid = uid;
    this.#bootTime = bootClock(source, now);
  }

  async ownedAmong(all: readonly string[]): Promise<Set<string>> {
    const kernelThreads = await this.#kernelThreads();
    const pids = all.filter((pid) => !kernelThreads.has(pid));
    const paths = pids.map((pid) => `/proc/${pid}/status`);
    const statuses = await readTexts(this.#source, paths);
    return new Set(pids.filter((_, index) => owner(statuses[index]) === this.#uid));
  }

  /** They are most of a machine's processes, and all are children of pid 2. In a container, that is an ordinary one. */
  async #kernelThreads(): Promise<Set<string>> {
    const [stat, children] = await readTexts(this.#source, ['/proc/2/stat', '/proc/2/task/2/children']);
    return new Set(/^2 \(kthreadd\) . 0 /.test(stat ?? '') ? children?.split(' ') : []);
  }

  /** `owned` are already known to be this user's. */
  async read(pids: readonly string[], owned: ReadonlySet<string>): Promise<ProcessReading[]> {
    const filesOf = (pid: string): string[] => [
      `${pid}/stat`,
      `${pid}/cmdline`,
      ...(owned.has(pid) ? [] : [`${pid}/status`]),
    ];
    const names = [...pids.flatMap(filesOf), 'self/stat', 'uptime'];
    const paths = names.map((name) => `/proc/${name}`);
    const texts = await readTexts(this.#source, paths);
    const files = new Map(names.map((name, index) => [name, texts[index]]));
    const uptime = Number.parseFloat(files.get('uptime') ?? '0') * 1000;
    const boot = await this.#bootTime(uptime);
    const self = parseStat(files.get('self/stat'));
    this.selfPid = files.get('self/stat')?.split(' ', 1)[0];

    return pids.map((pid) => {
      const stat = parseStat(files.get(`${pid}/stat`));
      if (!stat) return {};
      const { parentPid, startTicks, tty } = stat;
      const sinceBoot = Number(startTicks) * MS_PER_TICK;
      const helper = isHelper(stat, self);
      const isNew = !helper && uptime - sinceBoot < NEW_PROCESS_MS;
      if (!owned.has(pid) && owner(files.get(`${pid}/status`)) !== this.#uid) return { isNew };
      const argv = parseArguments(files.get(`${pid}/cmdline`));
      // In the middle of an `exec` there are no arguments.
      if (argv.length === 0) return { isNew: true };
      return {
        isNew,
        helper,
        process: { pid: Number(pid), parentPid, argv, startedAt: boot + sinceBoot, startTicks, tty },
      };
    });
  }
}

/** Over SSH, `self` is whichever command did the reading, and all that the connection runs share its session. */
function isHelper({ session, group, tty }: ProcStat, self: ProcStat | undefined): boolean {
  return session === self?.session && (group === self.group || tty === undefined);
}

/** How far a slow link can skew the estimate. */
const MAX_LINK_DELAY_MS = 500;
/** A larger drift means that the clock was set. */
const CLOCK_CHANGE_MS = 2000;

/** When the machine booted, on its own clock: the time from which each process's start is counted. */
function bootClock(source: Source, now: () => number): (uptimeMs: number) => Promise<number> {
  let bootedAt: number | undefined;
  // The kernel gives only the whole second, so the clock and an uptime just read supply the rest.
  return async (uptimeMs) => {
    const estimate = Math.round(now() - uptimeMs);
    if (bootedAt !== undefined && Math.abs(estimate - bootedAt) < CLOCK_CHANGE_MS) return bootedAt;
    const [text] = await readTexts(source, ['/proc/stat'], 1024 * 1024);
    const second = Number(text?.match(/^btime (\d+)/m)?.[1]) * 1000;
    if (Number.isNaN(second)) return (bootedAt = estimate);
    const nearest = Math.min(Math.max(estimate, second), second + 999);
    // Some containers report an uptime of their own.
    return (bootedAt = Math.abs(estimate - nearest) <= MAX_LINK_DELAY_MS ? nearest : second);
  };
}
