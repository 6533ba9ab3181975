import type { Source } from '../../source/source.ts';
import type { Process } from '../inspector.ts';
import { BootTime } from './boot.ts';
import { readTexts } from './files.ts';
import { MS_PER_TICK, owner, parseArguments, parseStat, type Stat } from './stat.ts';

/** Until this age, in ms, a process may yet rename itself, change its user or take a terminal. */
const YOUTH = 5000;

export interface Reading {
  /** Absent for another user's, a zombie and a kernel thread. */
  process?: Process;
  young?: boolean;
  helper?: boolean;
}

/** Reads processes from `/proc`, in one batch. */
export class ProcessReader {
  /** The process that did the latest reading. */
  selfPid: string | undefined;
  readonly #source: Source;
  readonly #uid: number;
  readonly #boot: BootTime;

  constructor(source: Source, uid: number, now: () => number) {
    this.#source = source;
    this.#uid = uid;
    this.#boot = new BootTime(source, now);
  }

  async ownedAmong(pids: readonly string[]): Promise<Set<string>> {
    const statuses = await readTexts(
      this.#source,
      pids.map((pid) => `/proc/${pid}/status`),
    );
    return new Set(pids.filter((_, index) => owner(statuses[index]) === this.#uid));
  }

  /** `owned` are already known to be this user's. */
  async read(pids: readonly string[], owned: ReadonlySet<string>): Promise<Reading[]> {
    const filesOf = (pid: string): string[] => [
      `${pid}/stat`,
      `${pid}/cmdline`,
      ...(owned.has(pid) ? [] : [`${pid}/status`]),
    ];
    const names = [...pids.flatMap(filesOf), 'self/stat', 'uptime'];
    const texts = await readTexts(
      this.#source,
      names.map((name) => `/proc/${name}`),
    );
    const files = new Map(names.map((name, index) => [name, texts[index]]));
    const uptime = Number.parseFloat(files.get('uptime') ?? '0') * 1000;
    const boot = await this.#boot.given(uptime);
    const self = parseStat(files.get('self/stat'));
    this.selfPid = files.get('self/stat')?.split(' ', 1)[0];

    return pids.map((pid) => {
      const stat = parseStat(files.get(`${pid}/stat`));
      if (!stat) return {};
      const { parentPid, startTicks, tty } = stat;
      const sinceBoot = Number(startTicks) * MS_PER_TICK;
      const helper = isHelper(stat, self);
      const young = !helper && uptime - sinceBoot < YOUTH;
      if (!owned.has(pid) && owner(files.get(`${pid}/status`)) !== this.#uid) return { young };
      const argv = parseArguments(files.get(`${pid}/cmdline`));
      // In the middle of an `exec` there are no arguments.
      if (argv.length === 0) return { young: true };
      return {
        young,
        helper,
        process: { pid: Number(pid), parentPid, argv, startedAt: boot + sinceBoot, startTicks, tty },
      };
    });
  }
}

/** Over SSH, `self` is whichever command did the reading, and all that the connection runs share its session. */
function isHelper({ session, group, tty }: Stat, self: Stat | undefined): boolean {
  return session === self?.session && (group === self.group || tty === undefined);
}
