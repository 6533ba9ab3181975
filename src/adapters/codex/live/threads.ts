// Which threads are loaded, and by which process.
import { posix } from 'node:path';
import type { Process } from '../../../machine/processes/inspector.ts';
import type { FollowedSession, ObserveContext } from '../../observation.ts';
import { findAgents } from '../../shared/agents.ts';
import { birthOf, homeOf, identify, LOCKS } from '../store.ts';
import type { Rollout } from '../records/state.ts';
import { type Invocation, invocationOf } from './roles.ts';

export type CodexScene = ObserveContext<Rollout>;
export type Member = FollowedSession<Rollout>;

export interface Runner extends Invocation {
  process: Process;
  args: readonly string[];
  cwd: string | undefined;
}

export interface Thread {
  id: string;
  runner: Runner;
  loadedAt: number;
  /** How it is known to be loaded. */
  mark: 'lock' | 'open file' | 'folder';
  /** It has had no prompt, and so has no transcript. */
  blank: boolean;
  /** Absent while it is blank, or not followed yet. */
  member?: Member;
}

export interface Loaded {
  runners: Runner[];
  threads: Map<string, Thread>;
  /** This home's threads hold locks, and the locks can be seen: a thread that is not listed is not loaded. */
  exhaustive: boolean;
  /** The threads whose lock is held by a process that is not this user's, or not in view. */
  outOfSight: string[];
}

const PROGRAM = { command: 'codex', npmPackage: '@openai/codex', home: homeOf };

/** A thread's first lock is made within this many ms of its id. */
const FIRST_LOCK = 3000;

type Claim = Pick<Thread, 'id' | 'runner' | 'mark'> & { since?: number };

/** `undefined` where processes cannot be seen. */
export async function findLoaded(scene: CodexScene, members: ReadonlyMap<string, Member>): Promise<Loaded | undefined> {
  const [processes, agents] = await Promise.all([scene.inspector.processes(), findAgents(scene, PROGRAM)]);
  if (!processes || !agents) return undefined;
  const runners = agents.map(({ process, args, cwd }) => runnerOf(process, args, cwd));
  const locks = scene.files.inside(`${scene.home}/${LOCKS}`)?.filter(({ path }) => /\/[^./]+\.lock$/.test(path));
  const holders = locks?.length ? await scene.inspector.lockHolders(locks) : new Map<string, number>();
  const loaded: Loaded = { runners, threads: new Map(), exhaustive: Boolean(locks && holders), outOfSight: [] };
  const add = ({ since = 0, ...claim }: Claim): void => {
    const { id, runner } = claim;
    const loadedAt = Math.max(since, runner.process.startedAt);
    if (!loaded.threads.has(id))
      loaded.threads.set(id, { ...claim, loadedAt, blank: !scene.transcripts.has(id), member: members.get(id) });
  };
  const unoccupied = (): Runner[] =>
    runners.filter(
      (runner) => runner.role !== 'chore' && ![...loaded.threads.values()].some((thread) => thread.runner === runner),
    );

  for (const { path, modifiedAt: since } of locks ?? []) {
    const [id, pid] = [posix.basename(path, '.lock'), holders?.get(path)];
    const process = processes.find((candidate) => candidate.pid === pid);
    // Whatever holds a thread's lock is Codex, under any name.
    if (process && !runners.some((runner) => runner.process === process))
      runners.push(runnerOf(process, process.argv.slice(1), members.get(id)?.session.meta.cwd));
    const runner = runners.find((candidate) => candidate.process === process);
    if (runner) add({ id, runner, mark: 'lock', since });
    else if (pid !== undefined) loaded.outOfSight.push(id);
  }
  (await openTranscripts(unoccupied(), scene)).forEach(add);
  if (loaded.exhaustive) return loaded;
  for (const runner of unoccupied().reverse()) {
    const written = writtenSince(
      runner,
      scene.sessions.filter(({ id }) => !loaded.threads.has(id)),
    );
    if (written) add({ id: written.id, runner, mark: 'folder' });
  }
  return loaded;
}

/**
 * A lock's file tells when its thread was loaded, unless a killed process left it there and the daemon took it over.
 * Then the turn that was open died with that process, and the terminal that resumed it is the better guide.
 */
export function heldSince({ id, runner, loadedAt, member }: Thread, viewer: Runner | undefined): number {
  const isTakenOver =
    runner.role === 'daemon' && member?.state.settings.bornAlone && loadedAt - (birthOf(id) ?? 0) < FIRST_LOCK;
  return isTakenOver && viewer ? Math.max(loadedAt, viewer.process.startedAt) : loadedAt;
}

/** Older versions take no lock, but keep the transcript open. */
async function openTranscripts(runners: readonly Runner[], { inspector, transcripts }: CodexScene): Promise<Claim[]> {
  if (runners.length === 0) return [];
  const opened = await inspector.openFiles(runners.map(({ process }) => process));
  return runners.flatMap((runner) =>
    (opened.get(runner.process.pid) ?? []).flatMap((path) => {
      const id = identify(`sessions/${posix.basename(path)}`)?.id;
      return id !== undefined && transcripts.has(id) ? [{ id, runner, mark: 'open file' as const }] : [];
    }),
  );
}

function runnerOf(process: Process, args: readonly string[], cwd: string | undefined): Runner {
  const invocation = invocationOf(args);
  return { ...invocation, process, args, cwd: cwd && posix.resolve(cwd, invocation.folder ?? '') };
}

function writtenSince({ cwd, process, role }: Runner, members: readonly Member[]): Member | undefined {
  return members
    .filter(({ file, session: { meta } }) => meta.cwd === cwd && !meta.parent && file.modifiedAt >= process.startedAt)
    .filter(({ session }) => Boolean(session.meta.headless) === (role === 'script'))
    .sort((a, b) => b.file.modifiedAt - a.file.modifiedAt)[0];
}
