import { isDeepStrictEqual } from 'node:util';
import type { Source } from '../../source/source.ts';
import type { Process } from '../inspector.ts';
import type { Table } from '../system.ts';
import { Pids } from './pids.ts';
import { ProcessReader, type Reading } from './reader.ts';

/** How many of the processes that nobody cares about are checked in each look, in turn. */
const SWEEP = 2;
/** Above this many new processes, it pays to learn whose each is before reading the rest. */
const CROWD = 32;
/** After this long without a look, in ms, any pid may have gone to another run of the same program. */
const ABSENCE = 30_000;

interface Entry extends Reading {
  /** The inode of what it runs. */
  program?: string;
}

/**
 * Follows `/proc`. A quiet look costs at most one listing and one batch of `stat`s: `/proc/<pid>/exe` leads to another
 * file after an `exec`, and to none once the process is a zombie, so only then must the process be read again.
 */
export class ProcessTable {
  readonly #source: Source;
  readonly #now: () => number;
  readonly #pids: Pids;
  readonly #reader: ProcessReader;
  readonly #entries = new Map<string, Entry>();
  /** Those checked in every look. Whatever has a terminal may be an agent, or a shell that will `exec` one. */
  readonly #restless = new Set<string>();
  #listed: readonly string[] = [];
  #table: Table | undefined;
  #lookedAt = -Infinity;
  #swept = 0;

  constructor(source: Source, uid: number, now: () => number) {
    this.#source = source;
    this.#now = now;
    this.#pids = new Pids(source);
    this.#reader = new ProcessReader(source, uid, now);
  }

  async look(watched: ReadonlySet<Process>, isHasty: boolean): Promise<Table | undefined> {
    const pids = await this.#pids.list();
    const wasAway = this.#now() - this.#lookedAt > ABSENCE;
    const unknown = wasAway ? pids : this.#unknownAmong(pids);
    const gone = this.#goneFrom(pids, pids.length - unknown.length);
    // Over SSH the `stat`s cost a fork, and the listing does not.
    if (isHasty && !this.#pids.readsAreFree && unknown.length + gone.size === 0 && !this.#hasYoung())
      return this.#table;
    const owned = unknown.length > CROWD ? await this.#reader.ownedAmong(unknown) : undefined;
    const newcomers = [...(owned ?? unknown)];
    const due = wasAway ? [] : this.#due(pids, gone, watched);

    const checked = [...newcomers, ...due];
    const files = checked.length > 0 ? await this.#source.stat(checked.map((pid) => `/proc/${pid}/exe`)) : [];
    const programs = new Map(checked.map((pid, index) => [pid, files[index]?.inode]));
    const suspects = [...newcomers, ...due.filter((pid) => this.#mayHaveChanged(pid, programs.get(pid), gone))];
    const readings = suspects.length > 0 ? await this.#reader.read(suspects, owned ?? new Set()) : [];

    // Nothing is noted until now, so that a call that fails leaves no look half taken.
    let differs = !this.#table;
    for (const pid of gone) differs = this.#note(pid, undefined) || differs;
    for (const pid of unknown) if (!programs.has(pid)) differs = this.#note(pid, {}) || differs;
    for (const [index, pid] of suspects.entries())
      differs = this.#note(pid, { ...readings[index], program: programs.get(pid) }) || differs;
    this.#listed = pids;
    this.#lookedAt = this.#now();
    this.#pids.readsAreFree = this.#entries.has(this.#reader.selfPid ?? '');

    if (pids.length === 0) this.#table = undefined;
    else if (differs) this.#table = this.#tabulate();
    return this.#table;
  }

  #unknownAmong(pids: readonly string[]): string[] {
    return pids === this.#listed ? [] : pids.filter((pid) => !this.#entries.has(pid));
  }

  #goneFrom(pids: readonly string[], stayed: number): Set<string> {
    if (stayed === this.#entries.size) return new Set();
    const listed = new Set(pids);
    return new Set([...this.#entries.keys()].filter((pid) => !listed.has(pid)));
  }

  #hasYoung(): boolean {
    return [...this.#restless].some((pid) => this.#entries.get(pid)?.young);
  }

  #due(pids: readonly string[], gone: ReadonlySet<string>, watched: ReadonlySet<Process>): string[] {
    const from = this.#swept < pids.length ? this.#swept : 0;
    this.#swept = from + SWEEP;
    const orphans =
      gone.size > 0 ? [...(this.#table?.processes.values() ?? [])].filter((process) => isOrphan(process, gone)) : [];
    const named = [...watched, ...orphans].map(({ pid }) => String(pid));
    const due = new Set([...this.#restless, ...named, ...pids.slice(from, this.#swept)]);
    return [...due].filter((pid) => this.#entries.has(pid) && !gone.has(pid));
  }

  #mayHaveChanged(pid: string, program: string | undefined, gone: ReadonlySet<string>): boolean {
    const { process, young, program: before } = this.#entries.get(pid) ?? {};
    if (young || program !== before) return true;
    // A process that forbids inspection hides its program.
    return process !== undefined && (program === undefined || isOrphan(process, gone));
  }

  /** Says whether this user's processes now differ. */
  #note(pid: string, entry: Entry | undefined): boolean {
    const known = this.#entries.get(pid)?.process;
    const process = entry?.process && sameOrNew(known, entry.process);
    if (entry) this.#entries.set(pid, { ...entry, process });
    else this.#entries.delete(pid);
    if (entry?.young || entry?.helper || process?.tty) this.#restless.add(pid);
    else this.#restless.delete(pid);
    return process !== known;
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

function isOrphan({ parentPid }: Process, gone: ReadonlySet<string>): boolean {
  return gone.has(String(parentPid));
}

/** A process keeps its start time when the clock is set, as the records that it wrote keep theirs. */
function sameOrNew(known: Process | undefined, fresh: Process): Process {
  if (!known || known.startTicks !== fresh.startTicks) return fresh;
  const process = { ...fresh, startedAt: known.startedAt };
  return isDeepStrictEqual(process, known) ? known : process;
}
