// Which thread each terminal shows. The daemon runs them all, so no process says.
import type { Pane } from '../../../machine/terminals/terminal.ts';
import { paneOf } from '../../shared/pane.ts';
import { readScreen, readTitle, type Screen, titleHolds } from './screen.ts';
import type { CodexScene, Runner, Thread } from './threads.ts';

export const SESSION_OPTION = '@codex-session';
/** The automatic reviewer's thread is loaded within this many ms of the thread that it serves. */
const COMPANION_LAG = 1000;
/** File times are a little coarser than a process's start time. */
const SLACK = 50;

export interface Terminal {
  runner: Runner;
  pane?: Pane;
  thread?: Thread;
  /** Read only where nothing names its thread. */
  screen?: Screen;
}

interface Matching {
  terminals: readonly Terminal[];
  /** Oldest first. */
  roots: readonly Thread[];
}

export async function findTerminals(
  scene: CodexScene,
  runners: readonly Runner[],
  threads: readonly Thread[],
  names: ReadonlyMap<string, string> | undefined,
): Promise<Terminal[]> {
  const newestFirst = runners
    .filter(({ role }) => role === 'terminal')
    .sort((a, b) => b.process.startedAt - a.process.startedAt);
  const terminals = await Promise.all(
    newestFirst.map(async (runner): Promise<Terminal> => ({
      runner,
      pane: await paneOf(runner.process, scene.inspector),
    })),
  );
  const roots = threads.filter(({ member }) => !member?.session.meta.parent).sort((a, b) => a.loadedAt - b.loadedAt);
  const matching = { terminals, roots };
  const match = (
    which: readonly Terminal[],
    choose: (terminal: Terminal, free: Thread[]) => Thread | undefined,
  ): void => {
    for (const terminal of which) terminal.thread ??= choose(terminal, freeFor(terminal, matching));
  };

  match(terminals, ({ pane }, free) => free.find(({ id }) => id === pane?.options[SESSION_OPTION]));
  match(terminals, (terminal, free) => {
    const title = terminal.pane?.title ?? '';
    const named = free.filter(({ id }) => titleHolds(title, names?.get(id)) || titleHolds(title, id));
    return named.length > 1 ? (firstLoaded(terminal, named) ?? named.at(-1)) : named[0];
  });

  const unnamed = terminals.filter(({ thread }) => !thread);
  for (const terminal of unnamed)
    if (terminal.pane && !readTitle(terminal.pane.title))
      terminal.screen = readScreen((await scene.inspector.paneText(terminal.pane)) ?? '');
  const guessed = unnamed.filter(({ screen }) => screen !== 'trust' && screen !== 'login' && screen !== 'hooks');
  match(guessed, ({ runner }, free) =>
    runner.reopens && !runner.args.includes('fork') ? free.find(({ id }) => runner.args.includes(id)) : undefined,
  );
  match(guessed, firstLoaded);
  match(guessed, (terminal, free) => free.findLast((thread) => !thread.blank && isInFolder(thread, terminal)));
  match(guessed, (terminal, free) => free.find((thread) => cameAfter(thread, terminal)));
  for (const terminal of guessed) followNewThreads(terminal, matching);
  return terminals;
}

/** A terminal that runs its own threads shows one of those; any other shows one of the daemon's. */
function freeFor({ runner }: Terminal, { terminals, roots }: Matching): Thread[] {
  const own = roots.filter((thread) => thread.runner === runner);
  const possible = own.length > 0 ? own : roots.filter((thread) => thread.runner.role === 'daemon');
  return possible.filter((thread) => !terminals.some((terminal) => terminal.thread === thread));
}

/** A terminal loads a thread as it starts: a blank one, unless it was told to reopen another. */
function firstLoaded(terminal: Terminal, free: readonly Thread[]): Thread | undefined {
  return free.find(
    (thread) => cameAfter(thread, terminal) && (thread.blank ? !terminal.runner.reopens : isInFolder(thread, terminal)),
  );
}

/** `/new` leaves a thread loaded for a minute, but from then on silent. */
function followNewThreads(terminal: Terminal, matching: Matching): void {
  for (const next of freeFor(terminal, matching)) {
    const { thread } = terminal;
    if (
      !thread ||
      !cameAfter(next, terminal) ||
      !(next.blank ? !isCompanion(next, matching) : isInFolder(next, terminal))
    )
      continue;
    const session = thread.member?.session;
    const lastSign = session?.turn?.phase === 'started' ? Infinity : Math.max(thread.loadedAt, session?.turn?.at ?? 0);
    if (lastSign < next.loadedAt) terminal.thread = next;
  }
}

function isCompanion(thread: Thread, { roots }: Matching): boolean {
  const before = roots[roots.indexOf(thread) - 1];
  return before?.runner === thread.runner && thread.loadedAt - before.loadedAt < COMPANION_LAG;
}

function cameAfter({ loadedAt }: Thread, { runner }: Terminal): boolean {
  return loadedAt >= runner.process.startedAt - SLACK;
}

function isInFolder({ member, runner }: Thread, terminal: Terminal): boolean {
  return runner === terminal.runner || member?.session.meta.cwd === terminal.runner.cwd;
}
