// A process locks each thread that it has loaded. That is usually the daemon, so nothing says which terminal shows which.
import { posix } from 'node:path';
import type { Agent, Claim, Claims } from '../liveness/index.ts';
import { isInTurn, likelySession, nobody, PENDING, unclaimed, unknown, UNSEEN } from '../liveness/index.ts';
import { startupDialogIn, titleHolds } from './dialogs.ts';
import { readThreadNames } from './facts.ts';
import { type CodexContext, type CodexSession, observeUnseen } from './hooks.ts';
import { invocationOf } from './program.ts';
import { birthOf, identify, LOCKS } from './store.ts';

/** A user can set this pane option to a thread's id, to say which thread the pane shows. */
export const SESSION_OPTION = '@codex-session';
/** A thread's first lock is made within this time of its id. */
const FIRST_LOCK_MS = 3000;
/** The automatic reviewer's thread is loaded within this time of the thread that it serves. */
const REVIEWER_LAG_MS = 1000;
/** A file's time can be this much earlier than the start of the process that wrote it. */
const FILE_LAG_MS = 50;

interface Thread {
  id: string;
  /** The process that has it loaded. */
  agent: Agent;
  loadedAt: number;
  /** How that is known, as a predicate: "holds its lock". */
  proof: string;
  /** It has had no prompt, and so has no transcript. */
  blank: boolean;
  followed: CodexSession | undefined;
}

interface Loaded {
  threads: Map<string, Thread>;
  /** Locked by a process that is not in view. */
  outOfSight: string[];
  /** This home's threads all take locks, and their holders can be seen. */
  allLock: boolean;
  /** A Mac has yet to say who holds the locks. */
  isPending: boolean;
}

const cameAfter = ({ loadedAt }: Thread, { process }: Agent): boolean => loadedAt >= process.startedAt - FILE_LAG_MS;
const isInFolder = ({ followed, agent }: Thread, terminal: Agent): boolean =>
  agent === terminal || followed?.session.meta.cwd === folderOf(terminal);
const roleOf = ({ args }: Agent): string => invocationOf(args).role;
const folderOf = ({ cwd, args }: Agent): string | undefined =>
  cwd && posix.resolve(cwd, invocationOf(args).folder ?? '');

export async function claims(context: CodexContext): Promise<Claims> {
  const { threads, outOfSight, allLock, isPending } = await findLoaded(context);
  const roots = [...threads.values()].filter(({ followed }) => !followed?.session.meta.parent);
  roots.sort((a, b) => a.loadedAt - b.loadedAt);
  const everyAgent = new Set([...context.agents, ...roots.map(({ agent }) => agent)]);
  const terminals = [...everyAgent].filter((agent) => roleOf(agent) === 'terminal').reverse();
  const shown = await matchTerminals(terminals, roots, context);
  // A subagent can stay loaded after its parent has gone, and is then shown under it.
  const tops = new Map([...threads.values()].map((thread) => [topOf(thread.id, context), thread]));
  const all = [...tops].flatMap(([id, some]) => {
    const thread = threads.get(id) ?? { ...some, id, followed: context.sessions.get(id) };
    const terminal = terminals.find((agent) => shown.get(agent) === thread);
    return terminal || !thread.blank ? [claimOn(thread, terminal)] : [];
  });
  const unmarked = context.processes ? unknown('its home has no locks to show whether it is open') : UNSEEN;
  const others = allLock ? nobody('no process holds its lock') : isPending ? PENDING : unmarked;
  return { claims: all, others, known: await observeUnseen(outOfSight, others, context), sessionless };
}

function sessionless(agent: Agent): Partial<Claim> {
  return { id: `codex-${agent.process.pid}`, because: 'a terminal runs Codex', facts: { cwd: folderOf(agent) } };
}

function claimOn({ id, agent: runner, loadedAt, proof, followed }: Thread, terminal: Agent | undefined): Claim {
  const role = roleOf(runner);
  // The daemon may take over a lock file that a killed process left, whose time is then too early. The turn that was
  // open died with that process, so the start of the terminal that resumed the thread is the better guide.
  const isTakenOver =
    role === 'daemon' && followed?.state.settings.bornAlone && loadedAt - (birthOf(id) ?? 0) < FIRST_LOCK_MS;
  return {
    id,
    // A server may have been started from a pane, but that pane does not show its threads.
    agent: terminal ?? (role === 'script' ? runner : { ...runner, paneLink: undefined, pane: undefined }),
    runner,
    holder: terminal || role === 'editor' ? 'terminal' : 'background',
    because: role === 'daemon' ? `the daemon ${proof} for ${terminal ? 'a' : 'no'} terminal` : `a process ${proof}`,
    since: isTakenOver && terminal ? Math.max(loadedAt, terminal.process.startedAt) : loadedAt,
    facts: { cwd: folderOf(terminal ?? runner) },
  };
}

async function findLoaded(context: CodexContext): Promise<Loaded> {
  const { processes, agents, inspector, sessions, transcripts } = context;
  const locks =
    processes && context.files.inside(`${context.home}/${LOCKS}`)?.filter(({ path }) => /\/[^./]+\.lock$/.test(path));
  const holders = locks?.length
    ? await inspector.lockHolders(locks, {
        suspects: agents.map(({ process }) => process),
        sign: context.sessionsWritten,
      })
    : new Map<string, number>();
  const isPending = !holders && context.machine.platform === 'darwin';
  const loaded: Loaded = { threads: new Map(), outOfSight: [], allLock: !!locks && !!holders, isPending };
  const add = (id: string, agent: Agent, proof: string, since = 0): void => {
    const thread = { id, agent, proof, loadedAt: Math.max(since, agent.process.startedAt), followed: sessions.get(id) };
    if (!loaded.threads.has(id)) loaded.threads.set(id, { ...thread, blank: !transcripts.has(id) });
  };
  for (const { path, modifiedAt } of locks ?? []) {
    const [id, pid] = [posix.basename(path, '.lock'), holders?.get(path)];
    const process = processes?.find((candidate) => candidate.pid === pid);
    if (process) add(id, await context.agentOf(process), 'holds its lock', modifiedAt);
    else if (pid !== undefined) loaded.outOfSight.push(id);
  }
  // Older versions take no lock, but keep the transcript open. The oldest leave no mark at all.
  const lockless = unclaimed(agents, loaded.threads.values());
  const opened = await inspector.openFiles(
    lockless.map(({ process }) => process),
    context.sessionsWritten,
  );
  for (const agent of lockless)
    for (const path of opened.get(agent.process.pid) ?? []) {
      const id = identify(`sessions/${posix.basename(path)}`)?.id ?? '';
      if (transcripts.has(id)) add(id, agent, 'has its transcript open');
    }
  for (const agent of loaded.allLock ? [] : unclaimed(agents, loaded.threads.values())) {
    const free = [...sessions.values()].filter(({ id }) => !loaded.threads.has(id));
    const alike = free.filter(({ session }) => !!session.meta.headless === (roleOf(agent) === 'script'));
    const id = agent.paneOptions[SESSION_OPTION] || likelySession({ ...agent, cwd: folderOf(agent) }, alike);
    if (id && transcripts.has(id)) add(id, agent, 'runs in its folder');
  }
  return loaded;
}

/** Tries the surest evidence first. `terminals` are newest first, and `roots` oldest first. */
async function matchTerminals(terminals: Agent[], roots: Thread[], context: CodexContext): Promise<Map<Agent, Thread>> {
  const shown = new Map<Agent, Thread>();
  // A terminal that runs its own threads shows one of those. Any other shows one of the daemon's.
  const freeFor = (terminal: Agent): Thread[] => {
    const own = roots.filter(({ agent }) => agent === terminal);
    const possible = own.length > 0 ? own : roots.filter(({ agent }) => roleOf(agent) === 'daemon');
    const taken = new Set(shown.values());
    return possible.filter((thread) => !taken.has(thread));
  };
  const match = (which: Agent[], choose: (terminal: Agent, free: Thread[]) => Thread | undefined): void => {
    for (const terminal of which) {
      const thread = shown.get(terminal) ?? choose(terminal, freeFor(terminal));
      if (thread) shown.set(terminal, thread);
    }
  };
  const names = terminals.length > 0 ? await readThreadNames(context) : undefined;
  match(terminals, ({ paneOptions }, free) => free.find(({ id }) => id === paneOptions[SESSION_OPTION]));
  match(terminals, (terminal, free) => {
    const title = terminal.pane?.title ?? '';
    const named = free.filter(({ id }) => titleHolds(title, names?.get(id)) || titleHolds(title, id));
    return firstLoaded(terminal, named) ?? named.at(-1);
  });
  const guessed: Agent[] = [];
  for (const terminal of terminals.filter((each) => !shown.has(each))) {
    const text = terminal.pane?.titleSays ? undefined : await terminal.pane?.text();
    if (!startupDialogIn(text ?? '')) guessed.push(terminal);
  }
  const resuming = guessed.filter(({ args }) => invocationOf(args).reopens && !args.includes('fork'));
  match(resuming, ({ args }, free) => free.find(({ id }) => args.includes(id)));
  match(guessed, firstLoaded);
  match(guessed, (terminal, free) => free.findLast((thread) => !thread.blank && isInFolder(thread, terminal)));
  match(guessed, (terminal, free) => free.find((thread) => cameAfter(thread, terminal)));
  // `/new` leaves the old thread loaded for a minute, but silent (the live scenario `codex/new` shows it).
  for (const terminal of guessed)
    for (const next of freeFor(terminal).filter((thread) => cameAfter(thread, terminal))) {
      const before = roots[roots.indexOf(next) - 1];
      const isReviewer = before?.agent === next.agent && next.loadedAt - before.loadedAt < REVIEWER_LAG_MS;
      const { followed, loadedAt = Infinity } = shown.get(terminal) ?? {};
      const lastSign = followed && isInTurn(followed) ? Infinity : Math.max(loadedAt, followed?.session.turn?.at ?? 0);
      if (lastSign < next.loadedAt && (next.blank ? !isReviewer : isInFolder(next, terminal)))
        shown.set(terminal, next);
    }
  return shown;
}

/** A terminal loads a thread as it starts: a blank one, unless it was told to reopen another. */
function firstLoaded(terminal: Agent, free: readonly Thread[]): Thread | undefined {
  const { reopens } = invocationOf(terminal.args);
  return free.find((thread) => cameAfter(thread, terminal) && (thread.blank ? !reopens : isInFolder(thread, terminal)));
}

/** The followed thread at the top of this one's line of parents. */
function topOf(id: string, { sessions }: CodexContext): string {
  const line = new Set([id]);
  for (const child of line) line.add(sessions.get(sessions.get(child)?.session.meta.parent ?? '')?.id ?? child);
  return [...line].at(-1) ?? id;
}
