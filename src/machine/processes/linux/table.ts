import { isDeepStrictEqual } from 'node:util';
import type { Source } from '../../source/source.ts';
import type { ProcessTable, Process } from '../system.ts';
import { readTexts } from './files.ts';
import { ProcessReader, type ProcessReading } from './reader.ts';

/** A process with no terminal that nobody has asked about hardly matters, so each scan checks only a few, in turn. */
const OTHERS_CHECKED_PER_SCAN = 2;
/** Above this many new processes, it pays to learn whose each is before reading the rest. */
const MANY_NEW_PROCESSES = 32;
/** After this long without a scan, any pid may have gone to another run of the same program. */
const LONG_ABSENCE_MS = 30_000;

interface ProcessEntry extends ProcessReading {
  /** The inode of what it runs. */
  program?: string;
}

/**
 * Follows `/proc`. A quiet scan costs at most one listing and one batch of `stat`s: `/proc/<pid>/exe` leads to another
 * file after an `exec`, and to none once the process is a zombie, so only then must the process be read again.
 */
export class ProcScanner {
  readonly #source: Source;
  readonly #now: () => number;
  readonly #pids: Pids;
  readonly #reader: ProcessReader;
  readonly #entries = new Map<string, ProcessEntry>();
  /** Those checked in every scan. Whatever has a terminal may be an agent, or a shell that will `exec` one. */
  readonly #alwaysChecked = new Set<string>();
  #listed: readonly string[] = [];
  #table: ProcessTable | undefined;
  #scannedAt = -Infinity;
  #nextOther = 0;

  constructor(source: Source, uid: number, now: () => number) {
    this.#source = source;
    this.#now = now;
    this.#pids = new Pids(source);
    this.#reader = new ProcessReader(source, uid, now);
  }

  async scan(watched: ReadonlySet<Process>, pidsOnly: boolean): Promise<ProcessTable | undefined> {
    const pids = await this.#pids.list();
    const wasAway = this.#now() - this.#scannedAt > LONG_ABSENCE_MS;
    const unknown = wasAway ? pids : this.#unknownAmong(pids);
    const gone = this.#goneFrom(pids, pids.length - unknown.length);
    // Over SSH the `stat`s cost a fork, and the listing does not. Locally, the list is the same array until a thread
    // starts or ends, which an agent's start or end always involves.
    const isQuiet = this.#pids.readsAreFree ? pids === this.#listed : unknown.length + gone.size === 0;
    if (pidsOnly && isQuiet && !this.#hasNewProcess()) return this.#table;
    const owned = unknown.length > MANY_NEW_PROCESSES ? await this.#reader.ownedAmong(unknown) : undefined;
    const started = [...(owned ?? unknown)];
    const due = wasAway ? [] : this.#due(pids, gone, watched);

    const checked = [...started, ...due];
    const files = checked.length > 0 ? await this.#source.stat(checked.map((pid) => `/proc/${pid}/exe`)) : [];
    const programs = new Map(checked.map((pid, index) => [pid, files[index]?.inode]));
    const toRead = [...started, ...due.filter((pid) => this.#mayHaveChanged(pid, programs.get(pid), gone))];
    const readings = toRead.length > 0 ? await this.#reader.read(toRead, owned ?? new Set()) : [];

    // Nothing is stored until now, so that a call that fails leaves no scan half taken.
    let differs = !this.#table;
    for (const pid of gone) differs = this.#store(pid, undefined) || differs;
    for (const pid of unknown) if (!programs.has(pid)) differs = this.#store(pid, {}) || differs;
    for (const [index, pid] of toRead.entries())
      differs = this.#store(pid, { ...readings[index], program: programs.get(pid) }) || differs;
    this.#listed = pids;
    this.#scannedAt = this.#now();
    this.#pids.readsAreFree = this.#entries.has(this.#reader.selfPid ?? '');

    if (pids.length === 0) this.#table = undefined;
    else if (differs) this.#table = this.#buildTable();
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

  #hasNewProcess(): boolean {
    return [...this.#alwaysChecked].some((pid) => this.#entries.get(pid)?.isNew);
  }

  #due(pids: readonly string[], gone: ReadonlySet<string>, watched: ReadonlySet<Process>): string[] {
    const from = this.#nextOther < pids.length ? this.#nextOther : 0;
    this.#nextOther = from + OTHERS_CHECKED_PER_SCAN;
    const orphans =
      gone.size > 0 ? [...(this.#table?.processes.values() ?? [])].filter((process) => isOrphan(process, gone)) : [];
    const named = [...watched, ...orphans].map(({ pid }) => String(pid));
    const due = new Set([...this.#alwaysChecked, ...named, ...pids.slice(from, this.#nextOther)]);
    return [...due].filter((pid) => this.#entries.has(pid) && !gone.has(pid));
  }

  #mayHaveChanged(pid: string, program: string | undefined, gone: ReadonlySet<string>): boolean {
    const { process, isNew, program: before } = this.#entries.get(pid) ?? {};
    if (isNew || program !== before) return true;
    // A process that forbids inspection hides its program.
    return process !== undefined && (program === undefined || isOrphan(process, gone));
  }

  /** Says whether this user's processes now differ. */
  #store(pid: string, entry: ProcessEntry | undefined): boolean {
    const known = this.#entries.get(pid)?.process;
    const process = entry?.process && sameOrNew(known, entry.process);
    if (entry) this.#entries.set(pid, { ...entry, process });
    else this.#entries.delete(pid);
    if (entry?.isNew || entry?.helper || process?.tty) this.#alwaysChecked.add(pid);
    else this.#alwaysChecked.delete(pid);
    return process !== known;
  }

  #buildTable(): ProcessTable {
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

/** Some sandboxes make up their `loadavg`, so it skips at most this many listings in a row. */
const MAX_SKIPPED_LISTINGS = 7;

/** The pids in `/proc`. Listing hundreds costs more than all the rest of a quiet scan, so it is skipped while `loadavg` stands still. */
class Pids {
  /** A remote read starts a process, which itself changes the counts in `loadavg`. This is set where it does not. */
  readsAreFree = false;
  readonly #source: Source;
  #pids: readonly string[] = [];
  #counts: string | undefined;
  #skipped = 0;

  constructor(source: Source) {
    this.#source = source;
  }

  /** The same array as last time, if nothing has started or ended. */
  async list(): Promise<readonly string[]> {
    const [load] = this.readsAreFree ? await readTexts(this.#source, ['/proc/loadavg']) : [];
    // `0.22 0.61 0.72 4/144 9621` ends in the number of threads and the latest pid.
    const counts = load?.match(/\/([1-9]\d* \d+)/)?.[1];
    if (counts !== undefined && counts === this.#counts && this.#skipped++ < MAX_SKIPPED_LISTINGS) return this.#pids;

    const [names = []] = await this.#source.list(['/proc']);
    this.#counts = counts;
    this.#skipped = 0;
    return (this.#pids = names.filter((name) => /^\d/.test(name)));
  }
}
