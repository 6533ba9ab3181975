// Which threads are loaded, and by which process.
import { posix } from 'node:path';
import type { Process } from '../../../presence/probe.ts';
import type { Followed, Scene } from '../../adapter.ts';
import { findAgents } from '../../shared/agents.ts';
import { homeOf, identify, LOCKS } from '../names.ts';
import type { Rollout } from '../rollout/state.ts';
import { type Invocation, invocationOf } from './roles.ts';

export type CodexScene = Scene<Rollout>;
export type Member = Followed<Rollout>;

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

/** `undefined` where processes cannot be seen. */
export async function findLoaded(scene: CodexScene, members: ReadonlyMap<string, Member>): Promise<Loaded | undefined> {
  const [processes, agents] = await Promise.all([scene.probe.processes(), findAgents(scene, PROGRAM)]);
  if (!processes || !agents) return undefined;
  const runners = agents.map(({ process, args, cwd }) => runnerOf(process, args, cwd));
  const locks = scene.files.inside(`${scene.home}/${LOCKS}`)?.filter(({ path }) => /\/[^./]+\.lock$/.test(path));
  const holders = locks?.length ? await scene.probe.lockHolders(locks) : new Map<string, number>();
  const loaded: Loaded = { runners, threads: new Map(), exhaustive: Boolean(locks && holders), outOfSight: [] };
  const add = (id: string, runner: Runner, mark: Thread['mark'], since = 0): void => {
    const loadedAt = Math.max(since, runner.process.startedAt);
    const blank = !scene.transcripts.has(id);
    if (!loaded.threads.has(id)) loaded.threads.set(id, { id, runner, loadedAt, mark, blank, member: members.get(id) });
  };

  for (const { path, modifiedAt } of locks ?? []) {
    const [id, pid] = [posix.basename(path, '.lock'), holders?.get(path)];
    const process = processes.find((candidate) => candidate.pid === pid);
    // Whatever holds a thread's lock is Codex, under any name.
    if (process && !runners.some((runner) => runner.process === process))
      runners.push(runnerOf(process, process.argv.slice(1), members.get(id)?.session.meta.cwd));
    const runner = runners.find((candidate) => candidate.process === process);
    if (runner) add(id, runner, 'lock', modifiedAt);
    else if (pid !== undefined) loaded.outOfSight.push(id);
  }

  // Older versions take no lock, but keep the transcript open.
  const isIdle = (runner: Runner): boolean =>
    runner.role !== 'chore' && ![...loaded.threads.values()].some((thread) => thread.runner === runner);
  const idle = runners.filter(isIdle);
  const opened = idle.length > 0 ? await scene.probe.openFiles(idle.map(({ process }) => process)) : undefined;
  for (const runner of idle)
    for (const path of opened?.get(runner.process.pid) ?? []) {
      const id = identify(`sessions/${posix.basename(path)}`)?.id;
      // A version that takes locks opens a transcript without one only to show it in a list.
      const takesLocks =
        id !== undefined && loaded.exhaustive && runners.some(({ role }) => role === 'daemon') && runner.reopens;
      if (id !== undefined && scene.transcripts.has(id) && !takesLocks) add(id, runner, 'open file');
    }
  if (!loaded.exhaustive)
    for (const runner of runners.filter(isIdle).reverse()) {
      const written = writtenSince(
        runner,
        [...members.values()].filter(({ id }) => !loaded.threads.has(id)),
      );
      if (written) add(written.id, runner, 'folder');
    }
  return loaded;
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
