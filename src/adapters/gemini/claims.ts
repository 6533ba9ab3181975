// No file names a pid. A process holds the first session opened in its folder after it started, until it is told to switch.
import { posix } from 'node:path';
import { asObjects, asText, asTime } from '../../store/json.ts';
import type { Reducer } from '../../store/side-files.ts';
import { digest } from '../../text/digest.ts';
import type { Agent, Claim, Claims, LivenessContext, ProgramRule, SessionObservation } from '../liveness/index.ts';
import { hasFlag, nobody, unknown } from '../liveness/index.ts';
import { allowsEverything, worksFor } from './activity.ts';
import { noteOpening, type Opening } from './records/opening.ts';
import { type GeminiState, projectFolderOf, rootFileOf } from './records/state.ts';
import { home, SHORT_ID_LENGTH } from './store.ts';

const PRINTS_AND_EXITS = /^(-[vhl]|--version|--help|--list-[a-z]+|--delete-session)(=|$)/;
/** With this flag an editor runs it, and may open any number of sessions in any folder. */
const SERVES_EDITOR = /^--(experimental-)?acp$/;
const WORKTREES = '/.gemini/worktrees/';
const OPENINGS: Reducer<Opening> = { start: () => ({}), step: noteOpening };
/** A compression reopens the file too, and has said so within this time. */
const COMPRESSION_MS = 1000;
/** `/clear` opens its new session within this time. */
const CLEAR_MS = 10_000;

export const program: ProgramRule = {
  command: 'gemini',
  npmPackage: '@google/gemini-cli',
  home,
  isTool: (args) => /^(mcp|extensions?|skills?|hooks?|gemma)$/.test(args[0] ?? '') || hasFlag(args, PRINTS_AND_EXITS),
  isHeadless: (args) => hasFlag(args, /^(-p|--prompt)(=|$)/) || hasFlag(args, SERVES_EDITOR),
};

/** Without the kernel's tick count, a start is known only to the second. */
const startOf = ({ process }: Agent): number => process.startedAt - (process.startTicks === undefined ? 1000 : 0);

/** With `--worktree NAME` it moves there as it starts. On a Mac the folder that is known may be from before that. */
function folderOf({ cwd, args }: Agent): string | undefined {
  const name = /(?:^| )(?:-w|--worktree)[= ]([^-\s]\S*)/.exec(args.join(' '))?.[1];
  return cwd && name && !cwd.includes(WORKTREES) ? `${cwd}${WORKTREES}${name}` : cwd;
}

/** A session that some process may have open. */
interface Candidate {
  id: string;
  projectFolder: string;
  openedAt: number;
  isResumed: boolean;
  modifiedAt: number;
}

export async function claims(context: LivenessContext<GeminiState>): Promise<Claims> {
  const agents = context.agents.filter(({ args }) => !hasFlag(args, SERVES_EDITOR));
  const folders = [...new Set(agents.flatMap((agent) => folderOf(agent) ?? []))];
  const inFolders = await Promise.all(folders.map((cwd) => heldIn(cwd, agents, context)));
  const claimOn = (id: string, agent: Agent): Claim => {
    const since = Math.max(context.sessions.get(id)?.state.opening.at ?? 0, agent.process.startedAt);
    const facts = { headless: agent.headless, approvalMode: allowsEverything(agent) ? 'yolo' : undefined };
    return { id, agent, since, facts, because: 'a gemini process has it open' };
  };
  return {
    claims: inFolders.flat().map(({ current, agent }) => claimOn(current.id, agent)),
    sessionless: (agent) => claimOn(`pid-${agent.chain[0]?.pid}`, agent),
    known: exceptions(context),
    others: nobody('no gemini process in its folder has it open'),
  };
}

function* exceptions({ agents, sessions }: LivenessContext<GeminiState>): Iterable<[string, SessionObservation]> {
  const editor = agents.find(({ args }) => hasFlag(args, SERVES_EDITOR));
  for (const followed of sessions.values()) {
    const parent = sessions.get(followed.state.parent?.slice(0, SHORT_ID_LENGTH) ?? '');
    if (parent && !worksFor(followed, parent))
      yield [followed.id, { presence: nobody('its parent is not waiting for it') }];
    else if (editor && editor.process.startedAt < followed.file.modifiedAt)
      yield [followed.id, { presence: unknown("an editor's gemini process may have it open") }];
  }
}

/** `ids` are the sessions that the process has had open, and `current` is the last of them. */
type Trail = { agent: Agent; current: Candidate; ids: string[] };

async function heldIn(cwd: string, agents: readonly Agent[], context: LivenessContext<GeminiState>): Promise<Trail[]> {
  const neighbours = agents.filter((agent) => folderOf(agent) === cwd).reverse();
  const free = await candidatesIn(cwd, Math.min(...neighbours.map(startOf)), context);
  const trails = neighbours.flatMap((agent): Trail[] => {
    const first = firstSession(agent, free);
    if (first) free.splice(free.indexOf(first), 1);
    return first ? [{ agent, current: first, ids: [first.id] }] : [];
  });
  // What is left was opened by `/clear` or `/resume`, or by a process that has gone. The log of typed lines tells which.
  const typed = asObjects(free[0] && (await context.files.json(`${free[0].projectFolder}/logs.json`)));
  for (const next of free) {
    const takers = typed.flatMap((line) => {
      const [, clears, resumes] = /^\/(?:(clear|new)|(resume|chat))\b/.exec(asText(line.message) ?? '') ?? [];
      const at = asTime(line.timestamp) ?? Infinity;
      const leadsToNext = ({ current, ids }: Trail): boolean =>
        current.openedAt <= at &&
        (clears ? next.openedAt - at < CLEAR_MS : next.isResumed && current.modifiedAt <= next.openedAt) &&
        // The log goes on naming a process by a session that it has left.
        [...ids, next.id].some((id) => asText(line.sessionId)?.startsWith(id));
      return (clears ?? resumes) && at <= next.openedAt ? trails.filter(leadsToNext) : [];
    });
    const taker = takers.at(-1);
    if (taker) Object.assign(taker, { current: next, ids: [...taker.ids, next.id] });
  }
  return trails;
}

function firstSession(agent: Agent, free: readonly Candidate[]): Candidate | undefined {
  const opened = free.filter(({ openedAt }) => openedAt >= startOf(agent));
  if (!hasFlag(agent.args, /^(-r|--resume)(=|$)/)) return opened[0];
  // Older versions leave no mark of resuming but the next thing that they write.
  const written = free.find(({ openedAt, modifiedAt }) => openedAt < startOf(agent) && modifiedAt >= startOf(agent));
  return opened.find(({ isResumed }) => isResumed) ?? written ?? opened[0];
}

/** The folder's sessions that were written to after `since`, in the order of their opening. */
async function candidatesIn(cwd: string, since: number, context: LivenessContext<GeminiState>): Promise<Candidate[]> {
  const { sessions, transcripts, files, now } = context;
  const candidates: Candidate[] = [];
  for (const [id, { file }] of transcripts) {
    const { path, modifiedAt } = file;
    const state = sessions.get(id)?.state;
    if (modifiedAt < since || state?.isSubagent || !posix.basename(path).startsWith('session-')) continue;
    const projectFolder = projectFolderOf(path);
    // Older versions name a project's folder by a hash of its path, and keep the path nowhere.
    const isHere = state?.cwd === cwd || posix.basename(projectFolder) === digest(cwd);
    if (!isHere && (await files.text(rootFileOf(path)))?.trim() !== cwd) continue;
    const opening = state?.opening ?? (await files.fold(path, OPENINGS)) ?? {};
    const wasReopened = Boolean(opening.isUndated) && now - modifiedAt > COMPRESSION_MS;
    const openedAt = wasReopened ? modifiedAt : (opening.at ?? modifiedAt);
    candidates.push({ id, projectFolder, openedAt, isResumed: opening.isResumed ?? wasReopened, modifiedAt });
  }
  return candidates.sort((a, b) => a.openedAt - b.openedAt);
}
