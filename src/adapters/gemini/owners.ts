// No file names a pid. A process owns the first session opened in its folder after it started, until it is told to switch.
import { posix } from 'node:path';
import { digest } from '../../text/digest.ts';
import type { Reducer, ObserveContext } from '../observation.ts';
import type { Agent } from '../shared/agents.ts';
import { resumes } from './agents.ts';
import { noteOpening, type Opening } from './records/opening.ts';
import { type GeminiState, projectFolderOf, rootFileOf } from './records/state.ts';
import { type Candidate, lastOpened, switchesIn } from './switches.ts';
import { START_SLACK } from './work.ts';

const OPENINGS: Reducer<Opening> = { start: () => ({}), step: noteOpening };
/** A compression reopens the file too, and has said so by then. */
const TIME_TO_SUMMARISE = 1000;

export async function findOwnedSessions(
  scene: ObserveContext<GeminiState>,
  agents: readonly Agent[],
): Promise<Map<Agent, Candidate>> {
  const owned = new Map<Agent, Candidate>();
  const folders = new Set(agents.flatMap(({ cwd }) => cwd ?? []));
  const shareOut = async (cwd: string): Promise<void> => {
    const neighbours = agents.filter((agent) => agent.cwd === cwd);
    const free = await candidatesIn(scene, cwd, Math.min(...neighbours.map(startOf)));
    for (const agent of neighbours.toSorted((a, b) => startOf(b) - startOf(a))) {
      const first = firstSession(agent, free);
      if (!first) continue;
      free.splice(free.indexOf(first), 1);
      owned.set(agent, first);
    }
    // What is left was opened by `/clear` or `/resume`, or by a process that has gone.
    const switches = free[0] ? switchesIn(await scene.files.json(`${free[0].projectFolder}/logs.json`)) : [];
    const firsts = neighbours.flatMap((agent) => owned.get(agent) ?? []);
    const lasts = lastOpened(firsts, free, switches);
    for (const [agent, first] of owned) owned.set(agent, lasts.get(first.id) ?? first);
  };
  await Promise.all([...folders].map(shareOut));
  return owned;
}

function startOf({ process }: Agent): number {
  return process.startedAt - (process.startTicks === undefined ? START_SLACK : 0);
}

function firstSession(agent: Agent, free: readonly Candidate[]): Candidate | undefined {
  const opened = free.filter(({ openedAt }) => openedAt >= startOf(agent));
  if (!resumes(agent)) return opened[0];
  // Older versions leave no mark of resuming but the next thing that they write.
  const written = free.find(({ openedAt, modifiedAt }) => openedAt < startOf(agent) && modifiedAt >= startOf(agent));
  return opened.find(({ isResumed }) => isResumed) ?? written ?? opened[0];
}

/** The folder's sessions that were written to after `since`, in the order of their opening. */
async function candidatesIn(scene: ObserveContext<GeminiState>, cwd: string, since: number): Promise<Candidate[]> {
  const states = new Map(scene.sessions.map(({ id, state }) => [id, state]));
  const recent = [...scene.transcripts].filter(
    ([, { file }]) => file.modifiedAt >= since && posix.basename(file.path).startsWith('session-'),
  );
  const candidates = recent.map(async ([id, { file }]): Promise<Candidate[]> => {
    const { path, modifiedAt } = file;
    const state = states.get(id);
    if (state?.isSubagent || !(state?.cwd === cwd || (await liesIn(scene, path, cwd)))) return [];
    const opening = state?.opening ?? (await scene.files.fold(path, OPENINGS)) ?? {};
    const wasReopened = Boolean(opening.isUndated) && scene.now - modifiedAt > TIME_TO_SUMMARISE;
    const openedAt = wasReopened ? modifiedAt : (opening.at ?? modifiedAt);
    return [
      {
        id,
        projectFolder: projectFolderOf(path),
        openedAt,
        isResumed: opening.isResumed ?? wasReopened,
        modifiedAt,
      },
    ];
  });
  return (await Promise.all(candidates)).flat().sort((a, b) => a.openedAt - b.openedAt);
}

/** Older versions name a project's folder by a hash of its path, and keep the path nowhere. */
async function liesIn(scene: ObserveContext, transcript: string, cwd: string): Promise<boolean> {
  const name = posix.basename(projectFolderOf(transcript));
  if (!/^[\da-f]{64}$/.test(name)) return (await scene.files.text(rootFileOf(transcript)))?.trim() === cwd;
  return digest(cwd) === name;
}
