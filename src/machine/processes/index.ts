import type { FileInfo, Machine, Source } from '../source/source.ts';
import { compare } from './changes.ts';
import { darwin } from './darwin/index.ts';
import { linux } from './linux/index.ts';
import { Memo } from './memo.ts';
import type { Inspector, Process, ProcessDetails, RefreshScope, ProcessTableId } from './inspector.ts';
import type { Pane, Terminal } from '../terminals/terminal.ts';
import type { System, Table } from './system.ts';
import { Tmux } from '../terminals/tmux/index.ts';

/** `now` is our own clock, not the host's. */
export function createInspector(
  source: Source,
  machine: Machine,
  paneOptions: readonly string[],
  now: () => number = Date.now,
): Inspector {
  const system =
    machine.platform === 'darwin' ? darwin(source, machine) : linux(source, machine, () => now() + machine.clockOffset);
  return new HostInspector(system, new Tmux(source, machine, system, paneOptions));
}

interface Look {
  table: Table | undefined;
  oldestFirst: Process[] | undefined;
}

class HostInspector implements Inspector {
  readonly #system: System;
  readonly #terminal: Terminal;
  /** The processes that an adapter has asked about: agents, and what they run. */
  readonly #watched = new Set<Process>();
  readonly #details = new Memo<Process, ProcessDetails | undefined>();
  readonly #openFiles = new Memo<Process, string[] | undefined>();
  readonly #locks = new Memo<string, number | 'hidden' | undefined>();
  readonly #panes = new Memo<'all', Pane[]>();
  readonly #paneTexts = new Memo<string, string | undefined>();
  readonly #processTableId = new Memo<'host', ProcessTableId>();
  #look: Look | undefined;
  /** Looks take turns, so that each is compared with the one before. */
  #turn: Promise<unknown> = Promise.resolve();
  /** Processes have come or gone that seemed to have nothing to do with any agent, so the answers were kept. */
  #keptOnTrust = false;

  constructor(system: System, terminal: Terminal) {
    this.#system = system;
    this.#terminal = terminal;
  }

  async processes(): Promise<Process[] | undefined> {
    const look = this.#look ?? (await this.#inTurn(async () => (this.#look ??= await this.#takeLook())));
    return look.oldestFirst;
  }

  async details(processes: readonly Process[]): Promise<Map<number, ProcessDetails>> {
    this.#watch(processes);
    return byPid(processes, await this.#details.getAll(processes, itself, (some) => this.#system.details(some)));
  }

  async openFiles(processes: readonly Process[]): Promise<Map<number, string[]>> {
    this.#watch(processes);
    return byPid(processes, await this.#openFiles.getAll(processes, itself, (some) => this.#system.openFiles(some)));
  }

  async lockHolders(files: readonly FileInfo[]): Promise<Map<string, number> | undefined> {
    const answers = await this.#locks.getAll(
      files,
      ({ inode, path }) => `${inode} ${path}`,
      async (some) => (await this.#system.lockHolders(some)) ?? some.map(() => 'hidden'),
    );
    const holders = new Map<string, number>();
    for (const [index, { path }] of files.entries()) {
      const pid = answers[index];
      if (pid === 'hidden') return undefined;
      if (pid === undefined) continue;
      holders.set(path, pid);
      const holder = this.#look?.table?.processes.get(pid);
      if (holder) this.#watched.add(holder);
    }
    return holders;
  }

  panes(): Promise<Pane[]> {
    return this.#panes.get('all', async () => this.#terminal.panes(await this.processes()));
  }

  paneText(pane: Pane): Promise<string | undefined> {
    return this.#paneTexts.get(`${pane.id} ${pane.socket}`, () => this.#terminal.text(pane));
  }

  processTableId(): Promise<ProcessTableId> {
    return this.#processTableId.get('host', () => this.#system.processTableId());
  }

  refresh(scope: RefreshScope): Promise<boolean> {
    return this.#inTurn(async () => {
      const before = this.#look;
      this.#look &&= await this.#takeLook(scope === 'pids');
      const { ended, any, relevant } = compare(before?.table, this.#look?.table, this.#watched);
      for (const process of ended) {
        this.#watched.delete(process);
        this.#details.forget(process);
      }
      if (relevant || scope === 'all') this.#forget();
      else this.#keptOnTrust ||= any;
      return any;
    });
  }

  async #takeLook(isHasty = false): Promise<Look> {
    const table = await this.#system.table(this.#watched, isHasty);
    if (this.#look && this.#look.table === table) return this.#look;
    const oldestFirst =
      table && [...table.processes.values()].sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
    return { table, oldestFirst };
  }

  #inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(task);
    this.#turn = result.catch(() => {});
    return result;
  }

  #watch(processes: readonly Process[]): void {
    for (const process of processes) {
      if (this.#watched.has(process) || this.#look?.table?.processes.get(process.pid) !== process) continue;
      this.#watched.add(process);
      if (this.#keptOnTrust) this.#forget();
    }
  }

  #forget(): void {
    this.#keptOnTrust = false;
    for (const memo of [this.#openFiles, this.#locks, this.#panes, this.#paneTexts]) memo.clear();
  }
}

function itself(process: Process): Process {
  return process;
}

function byPid<Value>(processes: readonly Process[], values: readonly (Value | undefined)[]): Map<number, Value> {
  return new Map(processes.flatMap(({ pid }, index) => (values[index] === undefined ? [] : [[pid, values[index]]])));
}
