import type { FileInfo, Machine, Source } from '../source/source.ts';
import { darwin } from './darwin/index.ts';
import { linux } from './linux/index.ts';
import { BatchCache } from './batch-cache.ts';
import type { Inspector } from './inspector.ts';
import type { Pane, Terminal } from '../terminals/terminal.ts';
import { withAncestors, type LockQuestion, type OperatingSystem, type Process, type ProcessDetails } from './system.ts';
import type { ProcessTable, ProcessTableId, RefreshScope } from './system.ts';
import { AppPaneReader, type PaneView } from '../terminals/app-panes.ts';
import { tmux } from '../terminals/tmux/index.ts';

/** `now` is our own clock, not the host's. A process whose command line has none of `agentNames` is taken for no agent. */
export function createInspector(
  source: Source,
  machine: Machine,
  paneOptions: readonly string[],
  now: () => number = Date.now,
  agentNames = /(?:)/,
): Inspector {
  const system = (machine.platform === 'darwin' ? darwin : linux)(source, machine, () => now() + machine.clockOffset);
  return new HostInspector(system, tmux(source, machine, system, paneOptions), new AppPaneReader(source), agentNames);
}

interface ProcessSnapshot {
  table: ProcessTable | undefined;
  oldestFirst: Process[] | undefined;
}

class HostInspector implements Inspector {
  readonly #system: OperatingSystem;
  readonly #terminal: Terminal;
  readonly #appPanes: AppPaneReader;
  readonly #agentNames: RegExp;
  readonly #expectingProcesses = new Set<string>();
  /** The processes that an adapter has asked about: agents, and what they run. */
  readonly #watched = new Set<Process>();
  readonly #details = new BatchCache<Process, ProcessDetails | undefined>();
  /** A process keeps the environment that it started with, but can change its folder, as `gemini --worktree` does. */
  readonly #folders = new BatchCache<Process, string | undefined>();
  /** A process in the middle of an exec cannot be inspected, so a refusal is not kept for good. */
  readonly #unreadable = new Set<Process>();
  readonly #openFiles = new BatchCache<Process, string[] | undefined>();
  readonly #locks = new BatchCache<string, number | 'hidden' | undefined>();
  readonly #panes = new BatchCache<'all', Pane[]>();
  readonly #paneTexts = new BatchCache<string, string | undefined>();
  readonly #processTableId = new BatchCache<'host', ProcessTableId>();
  #snapshot: ProcessSnapshot | undefined;
  /** Scans run one at a time, so that each is compared with the one before. */
  #queue: Promise<unknown> = Promise.resolve();
  /** Answers were kept though processes came or went, as none was an agent's. One may yet turn out to be an agent. */
  #hasUnrelatedChanges = false;
  /** Such changes never stop on a busy machine, so a look at the pids alone leaves them for the next full one. */
  #hasUnreportedChanges = false;

  constructor(system: OperatingSystem, terminal: Terminal, appPanes: AppPaneReader, agentNames: RegExp) {
    this.#agentNames = agentNames;
    this.#appPanes = appPanes;
    this.#system = system;
    this.#terminal = terminal;
  }

  async processes(): Promise<Process[] | undefined> {
    const snapshot = this.#snapshot ?? (await this.#enqueue(async () => (this.#snapshot ??= await this.#scan('all'))));
    return snapshot.oldestFirst;
  }

  async details(processes: readonly Process[]): Promise<Map<number, ProcessDetails>> {
    this.#watch(processes);
    const [details, folders] = await Promise.all([
      this.#details.getAll(processes, itself, (some) => this.#system.details(some)),
      this.#folders.getAll(processes, itself, async (some) => (await this.#system.folders?.(some)) ?? []),
    ]);
    for (const [at, process] of processes.entries()) if (!details[at] && folders[at]) this.#unreadable.add(process);
    return byPid(
      processes,
      details.map((known, at) => known && { ...known, cwd: folders[at] ?? known.cwd }),
    );
  }

  async openFiles(processes: readonly Process[], sign = ''): Promise<Map<number, string[]>> {
    this.#watch(processes);
    return byPid(
      processes,
      await this.#openFiles.getAll(processes, itself, (some) => this.#system.openFiles(some, sign)),
    );
  }

  async lockHolders(
    files: readonly FileInfo[],
    question: LockQuestion = { suspects: [], sign: '' },
  ): Promise<Map<string, number> | undefined> {
    const answers = await this.#locks.getAll(
      files,
      ({ inode, path }) => `${inode} ${path}`,
      async (some) => (await this.#system.lockHolders(some, question)) ?? some.map(() => 'hidden'),
    );
    const holders = new Map<string, number>();
    for (const [index, { path }] of files.entries()) {
      const pid = answers[index];
      if (pid === 'hidden') return undefined;
      if (pid === undefined) continue;
      holders.set(path, pid);
      const holder = this.#snapshot?.table?.processes.get(pid);
      if (holder) this.#watched.add(holder);
    }
    return holders;
  }

  panes(): Promise<Pane[]> {
    return this.#panes.get('all', async () => this.#terminal.panes(await this.processes()));
  }

  silentServers(): string[] {
    return this.#terminal.silentServers();
  }

  paneText(pane: Pane): Promise<string | undefined> {
    return this.#paneTexts.get(`${pane.id} ${pane.socket}`, () => this.#terminal.text(pane));
  }

  async paneOutsideTmux(agent: Process, sign: string): Promise<PaneView | undefined> {
    const [details, processes = []] = await Promise.all([this.details([agent]), this.processes()]);
    const own = details.get(agent.pid);
    return own && this.#appPanes.view(agent, own, processes, sign);
  }

  expectProcesses(asker: string, isExpected: boolean): void {
    if (isExpected) this.#expectingProcesses.add(asker);
    else this.#expectingProcesses.delete(asker);
  }

  processTableId(): Promise<ProcessTableId> {
    return this.#processTableId.get('host', () => this.#system.processTableId());
  }

  refresh(scope: RefreshScope): Promise<boolean> {
    return this.#enqueue(async () => {
      const before = this.#snapshot;
      this.#snapshot &&= await this.#scan(scope);
      const { ended, changed, relevant } = compare(before?.table, this.#snapshot?.table, this.#watched);
      for (const process of ended) {
        this.#watched.delete(process);
        this.#details.forget(process);
      }
      const hasLateAnswers = this.#system.hasLateAnswers?.() ?? false;
      if (hasLateAnswers) this.#details.clear();
      if (relevant || hasLateAnswers || scope === 'all') this.#clearAnswers();
      else this.#hasUnrelatedChanges ||= changed.length > 0;
      const isAny = this.#hasUnreportedChanges || changed.length > 0;
      const mayBeAgent = ({ argv }: Process): boolean => this.#agentNames.test(argv.join(' '));
      const reportsAny = scope !== 'pids' || this.#expectingProcesses.size > 0;
      const isNews = relevant || (reportsAny ? isAny : changed.some(mayBeAgent));
      this.#hasUnreportedChanges = isAny && !isNews;
      return this.#appPanes.takeNews() || isNews || hasLateAnswers;
    });
  }

  async #scan(scope: RefreshScope): Promise<ProcessSnapshot> {
    const table = await this.#system.table(this.#watched, scope, this.#expectingProcesses.size > 0);
    if (this.#snapshot && this.#snapshot.table === table) return this.#snapshot;
    const oldestFirst =
      table && [...table.processes.values()].sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
    return { table, oldestFirst };
  }

  #enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => {});
    return result;
  }

  #watch(processes: readonly Process[]): void {
    for (const process of processes) {
      if (this.#watched.has(process) || this.#snapshot?.table?.processes.get(process.pid) !== process) continue;
      this.#watched.add(process);
      if (this.#hasUnrelatedChanges) this.#clearAnswers();
    }
  }

  #clearAnswers(): void {
    this.#hasUnrelatedChanges = false;
    for (const process of this.#unreadable) this.#details.forget(process);
    this.#unreadable.clear();
    for (const cache of [this.#folders, this.#openFiles, this.#locks, this.#panes, this.#paneTexts]) cache.clear();
  }
}

function itself(process: Process): Process {
  return process;
}

function byPid<Value>(processes: readonly Process[], values: readonly (Value | undefined)[]): Map<number, Value> {
  return new Map(processes.flatMap(({ pid }, index) => (values[index] === undefined ? [] : [[pid, values[index]]])));
}

interface ProcessChanges {
  ended: Process[];
  /** The processes that started or ended, but for the inspector's own helpers. */
  changed: Process[];
  /** One of those was watched, worked for a watched one, or opened or closed a terminal. */
  relevant: boolean;
}

/** A process that runs another program counts as one that ended and one that started. */
function compare(
  before: ProcessTable | undefined,
  after: ProcessTable | undefined,
  watched: ReadonlySet<Process>,
): ProcessChanges {
  if (before === after) return { ended: [], changed: [], relevant: false };
  if (!before || !after) return { ended: [...(before?.processes.values() ?? [])], changed: [], relevant: true };

  const ended = missingFrom(after, before);
  const changes = [
    ...ended.map((process) => ({ process, table: before })),
    ...missingFrom(before, after).map((process) => ({ process, table: after })),
  ].filter(({ process, table }) => watched.has(process) || !table.helpers.has(process.pid));
  const relevant = changes.some(
    ({ process, table }) =>
      opensTerminal(process, table) ||
      withAncestors(process, table.processes).some((relative) => watched.has(relative)),
  );
  return { ended, changed: changes.map(({ process }) => process), relevant };
}

function missingFrom(other: ProcessTable, table: ProcessTable): Process[] {
  return [...table.processes.values()].filter((process) => other.processes.get(process.pid) !== process);
}

function opensTerminal({ tty, parentPid }: Process, { processes }: ProcessTable): boolean {
  return tty !== undefined && processes.get(parentPid)?.tty !== tty;
}
