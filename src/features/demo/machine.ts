import type { Adapter } from '../../adapters/adapter.ts';
import type { Demo, DemoTraces, DemoSession } from '../../adapters/demo.ts';
import { simulate, type SimulatedPane, type SimulatedProcess } from '../../machine/processes/simulate.ts';
import { MemorySource } from '../../machine/source/memory.ts';
import type { Watch } from '../../machine/source/source.ts';
import type { Rewrite } from './answers.ts';
import type { Story } from './script.ts';
import { idOf, sessionsSoFar } from './sessions.ts';

/** After this long, every story starts over. */
const LOOP_MS = 90_000;
const TICK_MS = 250;
const FIRST_PID = 4100;

export interface AssignedStory {
  name: string;
  story: Story;
  adapter: Adapter;
  demo: Demo;
}

interface LiveState {
  processes: SimulatedProcess[];
  locks: Record<string, number>;
  panes: SimulatedPane[];
}

/** A machine in memory on which stories play out, for as long as it is watched. */
export class DemoMachine extends MemorySource {
  readonly #stories: readonly AssignedStory[];
  readonly #now: () => number;
  readonly #opened: number;
  readonly #written = new Map<string, string>();
  /** By name, the stories whose course the user has changed, and the start of the loop in which they did. */
  readonly #rewritten = new Map<string, { start: number; story: Story }>();
  #shown = '';
  #timer: NodeJS.Timeout | undefined;

  constructor(stories: readonly AssignedStory[], now: () => number) {
    // No real tmux server has its socket here, so going to a pane cannot land in one of the user's own.
    super({ home: '/home/demo', env: { TMUX_TMPDIR: '/demo' }, now });
    this.#stories = stories;
    this.#now = now;
    this.#opened = Math.floor(now() / 1000) * 1000;
  }

  override watch(...args: Parameters<MemorySource['watch']>): Watch {
    this.#timer ??= setInterval(() => void this.advance(), TICK_MS).unref();
    return super.watch(...args);
  }

  override close(): void {
    clearInterval(this.#timer);
    super.close();
  }

  async rewriteStory(sessionId: string, rewrite: Rewrite): Promise<void> {
    const { now, start } = this.#clock();
    const assigned = this.#stories.find(({ name }) => idOf(name) === sessionId);
    if (!assigned) return;
    const story = this.#storyOf(assigned, start);
    const second = (now - start) / 1000;
    const past = story.script.filter((step) => step.second <= second);
    const script = [...past, ...rewrite(past, story.script.slice(past.length), second)];
    this.#rewritten.set(assigned.name, { start, story: { ...story, script } });
    await this.advance();
  }

  #storyOf({ name, story }: AssignedStory, start: number): Story {
    const rewritten = this.#rewritten.get(name);
    return rewritten?.start === start ? rewritten.story : story;
  }

  /** The present, and when its loop began. */
  #clock(): { now: number; start: number } {
    const now = Math.max(this.#now(), this.#opened);
    return { now, start: now - ((now - this.#opened) % LOOP_MS) };
  }

  /** Brings the files, processes and panes up to the present. */
  async advance(): Promise<void> {
    const { now, start } = this.#clock();
    const played = this.#stories.map((role, index) => {
      const home = role.adapter.home(this.machine);
      const placement = { name: role.name, home, userHome: this.machine.home, pid: FIRST_PID + 10 * index, start, now };
      return { ...role, sessions: sessionsSoFar(this.#storyOf(role, start), placement) };
    });
    const progress = `${start} ${played.flatMap(({ sessions }) => sessions.map(({ steps }) => steps.length)).join()}`;
    if (progress === this.#shown) return;
    this.#shown = progress;

    const live: LiveState = { processes: [], locks: {}, panes: [] };
    for (const {
      adapter,
      demo,
      story,
      sessions: [main, ...subagents],
    } of played) {
      for (const session of subagents) this.#writeFiles(demo.render(session), session.at);
      const traces = demo.render(main);
      this.#writeFiles(traces, main.at);
      const gitLink = `gitdir: ../${story.project}/.git/worktrees/${story.worktree}\n`;
      if (story.worktree) this.#writeFiles({ files: { [`${main.cwd}/.git`]: gitLink } }, main.at);
      if (main.activity !== 'exited') addAgent(live, adapter.vendor, story.project, main, traces);
    }
    await simulate(this, { now, ...live });
  }

  #writeFiles({ files }: DemoTraces, at: number): void {
    for (const [path, content] of Object.entries(files)) {
      const before = this.#written.get(path) ?? '';
      if (content === this.#written.get(path)) continue;
      if (content.startsWith(before)) this.append(path, content.slice(before.length), at);
      else this.replace(path, content, at);
      this.#written.set(path, content);
    }
  }
}

function addAgent(live: LiveState, program: string, window: string, session: DemoSession, traces: DemoTraces): void {
  const { process, cwd, at } = session;
  const { paneTitle, holds, command } = traces;
  const number = live.panes.length + 1;
  const tty = `/dev/pts/${number}`;
  live.processes.push({ ...process, argv: [program], tty, cwd });
  live.panes.push({
    id: `%${number}`,
    address: `work:${number}.0`,
    windowName: window,
    tty,
    title: paneTitle,
    text: screenOf(session),
  });
  if (holds) live.locks[holds] = process.pid;
  if (command)
    live.processes.push({ ...command, pid: process.pid + 1, parentPid: process.pid, startedAt: at + 50, tty, cwd });
}

/** Stands in for the agent's own screen: the last few things that were said in it. */
function screenOf({ steps }: DemoSession): string {
  const said = steps.flatMap((step) => ('text' in step ? `${step.kind === 'prompt' ? '>' : '●'} ${step.text}\n` : []));
  return said.slice(-3).join('\n');
}
