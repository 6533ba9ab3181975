import type { Adapter } from '../../adapters/adapter.ts';
import type { Demo, Footprint, Take } from '../../adapters/demo.ts';
import { simulate, type SimulatedPane, type SimulatedProcess } from '../../machine/processes/simulate.ts';
import { MemorySource } from '../../machine/source/memory.ts';
import type { FileChange, FileInfo, Watch } from '../../machine/source/source.ts';
import type { Story } from './script.ts';
import { takesOf } from './sessions.ts';

/** After this long, in ms, every story starts over. */
const LOOP = 90_000;
const TICK = 250;
const FIRST_PID = 4100;

export interface Role {
  name: string;
  story: Story;
  adapter: Adapter;
  demo: Demo;
}

interface Scenery {
  processes: SimulatedProcess[];
  locks: Record<string, number>;
  panes: SimulatedPane[];
}

/** A machine in memory on which stories play out, for as long as it is watched. */
export class DemoMachine extends MemorySource {
  readonly #roles: readonly Role[];
  readonly #now: () => number;
  readonly #opened: number;
  readonly #written = new Map<string, string>();
  #shown = '';
  #timer: NodeJS.Timeout | undefined;

  constructor(roles: readonly Role[], now: () => number) {
    // No real tmux server has its socket here, so going to a pane cannot land in one of the user's own.
    super({ home: '/home/demo', env: { TMUX_TMPDIR: '/demo' }, now });
    this.#roles = roles;
    this.#now = now;
    this.#opened = Math.floor(now() / 1000) * 1000;
  }

  override watch(
    folders: readonly string[],
    known: readonly FileInfo[],
    onChange: (changes: FileChange[]) => void,
  ): Watch {
    this.#timer ??= setInterval(() => void this.advance(), TICK).unref();
    return super.watch(folders, known, onChange);
  }

  override close(): void {
    clearInterval(this.#timer);
    super.close();
  }

  /** Brings the files, processes and panes up to the present. */
  async advance(): Promise<void> {
    const now = Math.max(this.#now(), this.#opened);
    const start = now - ((now - this.#opened) % LOOP);
    const cast = this.#roles.map((role, index) => {
      const home = role.adapter.home(this.machine);
      const setting = { name: role.name, home, userHome: this.machine.home, pid: FIRST_PID + 10 * index, start, now };
      return { ...role, takes: takesOf(role.story, setting) };
    });
    const progress = `${start} ${cast.flatMap(({ takes }) => takes.map(({ beats }) => beats.length)).join()}`;
    if (progress === this.#shown) return;
    this.#shown = progress;

    const scenery: Scenery = { processes: [], locks: {}, panes: [] };
    for (const {
      adapter,
      demo,
      story,
      takes: [main, ...subagents],
    } of cast) {
      for (const take of subagents) this.#writeFiles(demo.render(take), take.at);
      const footprint = demo.render(main);
      this.#writeFiles(footprint, main.at);
      if (main.activity !== 'exited') addAgent(scenery, adapter.vendor, story.project, main, footprint);
    }
    await simulate(this, { now, ...scenery });
  }

  #writeFiles({ files }: Footprint, at: number): void {
    for (const [path, content] of Object.entries(files)) {
      const before = this.#written.get(path) ?? '';
      if (content === this.#written.get(path)) continue;
      if (content.startsWith(before)) this.append(path, content.slice(before.length), at);
      else this.replace(path, content, at);
      this.#written.set(path, content);
    }
  }
}

function addAgent(scenery: Scenery, program: string, window: string, take: Take, footprint: Footprint): void {
  const { process, cwd, at } = take;
  const { paneTitle, holds, command } = footprint;
  const number = scenery.panes.length + 1;
  const tty = `/dev/pts/${number}`;
  scenery.processes.push({ ...process, argv: [program], tty, cwd });
  scenery.panes.push({ id: `%${number}`, address: `work:${number}.0`, windowName: window, tty, title: paneTitle });
  if (holds) scenery.locks[holds] = process.pid;
  if (command)
    scenery.processes.push({ ...command, pid: process.pid + 1, parentPid: process.pid, startedAt: at + 50, tty, cwd });
}
