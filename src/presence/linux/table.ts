import { isDeepStrictEqual } from 'node:util';
import type { Source } from '../../source/source.ts';
import type { Process } from '../probe.ts';
import type { Table } from '../system.ts';
import { BootTime } from './boot.ts';
import { readTexts } from './files.ts';
import { MS_PER_TICK, owner, parseArguments, parseStat, type Stat } from './stat.ts';

/** Until this age, in ms, a process may yet rename itself, change its user or take a terminal. */
const YOUTH = 5000;
/** How many of the processes that nobody cares about are checked in each look, in turn. */
const SWEEP = 8;
/** Above this many, it pays to learn whose each process is before reading the rest. */
const CROWD = 32;

interface Entry {
  /** Absent for another user's, a zombie and a kernel thread. */
  process?: Process;
  /** The inode of what it runs. */
  program: string | undefined;
  young?: boolean;
  helper?: boolean;
}

/**
 * Follows `/proc`. A quiet look costs one listing and one batch of `stat`s: `/proc/<pid>/exe` leads to another file
 * after an `exec`, and to none once the process is a zombie, so only then must the process be read again.
 */
export class ProcessTable {
  readonly #source: Source;
  readonly #uid: number;
  readonly #boot: BootTime;
  readonly #entries = new Map<string, Entry>();
  #table: Table | undefined;
  #swept = 0;
  /** While the host was out of reach, any pid may have gone to another process. */
  #interrupted = false;

  constructor(source: Source, uid: number, now: () => number) {
    this.#source = source;
    this.#uid = uid;
    this.#boot = new BootTime(source, now);
  }

  async look(watched: ReadonlySet<Process>): Promise<Table | undefined> {
    const distrust = this.#interrupted;
    this.#interrupted = true;
    const [names = []] = await this.#source.list(['/proc']);
    const pids = names.filter(isPid);
    const gone = this.#goneFrom(pids);
    const due = distrust ? pids : this.#due(pids, gone, watched);
    const programs = due.length > 0 ? await this.#source.stat(due.map((pid) => `/proc/${pid}/exe`)) : [];

    const suspects = new Map<string, string | undefined>();
    for (const [index, pid] of due.entries()) {
      const program = programs[index]?.inode;
      if (distrust || this.#mayHaveChanged(pid, program, gone)) suspects.set(pid, program);
    }
    if (suspects.size > 0) await this.#read(suspects);
    for (const pid of gone) this.#entries.delete(pid);
    this.#interrupted = false;

    if (pids.length === 0) return (this.#table = undefined);
    if (gone.size > 0 || suspects.size > 0) this.#table = this.#tabulate();
    return this.#table;
  }

  #goneFrom(pids: readonly string[]): Set<string> {
    const stayed = pids.reduce((count, pid) => count + Number(this.#entries.has(pid)), 0);
    if (stayed === this.#entries.size) return new Set();
    const listed = new Set(pids);
    return new Set([...this.#entries.keys()].filter((pid) => !listed.has(pid)));
  }

  /** Whatever has a terminal is always checked, since it may be an agent, or a shell that will `exec` one. */
  #due(pids: readonly string[], gone: ReadonlySet<string>, watched: ReadonlySet<Process>): string[] {
    const from = this.#swept < pids.length ? this.#swept : 0;
    this.#swept = from + SWEEP;
    return pids.filter((pid, index) => {
      const entry = this.#entries.get(pid);
      if (!entry || entry.young || (index >= from && index < from + SWEEP)) return true;
      const { process } = entry;
      return process && (process.tty !== undefined || watched.has(process) || isOrphan(process, gone));
    });
  }

  #mayHaveChanged(pid: string, program: string | undefined, gone: ReadonlySet<string>): boolean {
    const entry = this.#entries.get(pid);
    if (!entry || entry.young || entry.program !== program) return true;
    // A process that forbids inspection hides its program.
    return entry.process !== undefined && (program === undefined || isOrphan(entry.process, gone));
  }

  async #read(programs: ReadonlyMap<string, string | undefined>): Promise<void> {
    const pids = await this.#maybeOurs([...programs.keys()]);
    const paths = pids.flatMap((pid) => [`/proc/${pid}/status`, `/proc/${pid}/stat`, `/proc/${pid}/cmdline`]);
    const texts = await readTexts(this.#source, [...paths, '/proc/self/stat', '/proc/uptime']);
    const self = parseStat(texts.at(-2));
    const uptime = Number.parseFloat(texts.at(-1) ?? '0') * 1000;
    const boot = await this.#boot.given(uptime);

    const found = new Map<string, Partial<Entry>>();
    for (const [index, pid] of pids.entries()) {
      const stat = parseStat(texts[3 * index + 1]);
      if (!stat) continue;
      const { parentPid, startTicks, tty } = stat;
      const sinceBoot = Number(startTicks) * MS_PER_TICK;
      const argv = parseArguments(texts[3 * index + 2]);
      const helper = isHelper(stat, self);
      const ours = owner(texts[3 * index]) === this.#uid;
      // In the middle of an `exec` there are no arguments.
      const young = (ours && argv.length === 0) || (!helper && uptime - sinceBoot < YOUTH);
      const process = { pid: Number(pid), parentPid, argv, startedAt: boot + sinceBoot, startTicks, tty };
      found.set(pid, { young, helper, process: ours && argv.length > 0 ? this.#reuse(process) : undefined });
    }
    for (const [pid, program] of programs) this.#entries.set(pid, { ...found.get(pid), program });
  }

  async #maybeOurs(pids: string[]): Promise<string[]> {
    if (pids.length <= CROWD) return pids;
    const statuses = await readTexts(
      this.#source,
      pids.map((pid) => `/proc/${pid}/status`),
    );
    return pids.filter((_, index) => owner(statuses[index]) === this.#uid);
  }

  /** A process keeps its start time when the clock is set, as the records that it wrote keep theirs. */
  #reuse(fresh: Process): Process {
    const known = this.#entries.get(String(fresh.pid))?.process;
    if (!known || known.startTicks !== fresh.startTicks) return fresh;
    const process = { ...fresh, startedAt: known.startedAt };
    return isDeepStrictEqual(process, known) ? known : process;
  }

  #tabulate(): Table {
    const table = { processes: new Map<number, Process>(), helpers: new Set<number>() };
    for (const { process, helper } of this.#entries.values()) {
      if (process) table.processes.set(process.pid, process);
      if (process && helper) table.helpers.add(process.pid);
    }
    return table;
  }
}

function isPid(name: string): boolean {
  return name >= '1' && name < ':';
}

function isOrphan({ parentPid }: Process, gone: ReadonlySet<string>): boolean {
  return gone.size > 0 && gone.has(String(parentPid));
}

/** Over SSH, `self` is whichever command did the reading, and all that the connection runs share its session. */
function isHelper({ session, group, tty }: Stat, self: Stat | undefined): boolean {
  return session === self?.session && (group === self.group || tty === undefined);
}
