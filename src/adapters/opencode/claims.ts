// Nothing records which process has a session open. All processes write one log, in which each line has the id of its
// run, so a run is tied to the process that started just before its first line. The pane's title names the session shown.
import { asText, asTime, type Json } from '../../store/json.ts';
import type { Reducer } from '../../store/side-files.ts';
import {
  type Agent,
  type Claim,
  type Claims,
  type FollowedSession,
  isInTurn,
  likelySession,
  type LivenessContext,
} from '../liveness/index.ts';
import type { OpenCodeState } from './records/index.ts';

export const LOG = 'log/opencode.log';

/** A run logs its first line within seconds. One that seems later than this has lost its start from the log's window. */
const FIRST_LINE_WITHIN_MS = 120_000;
const START_TIME_ERROR_MS = 1000;
const MAX_RUNS = 200;
const LOG_LINE = /^timestamp=(?<time>\S+) level=\w+ run=(?<run>\w+) message=(?<message>"[^"]*"|\S+)(?<rest>.{0,1000})/;
const TITLE = /^(?:\S+ )?(?:OpenCode|Kilo CLI|(?:OC|Kilo CLI) \| (.*?)…?)$/;

export interface LoggedRun {
  startedAt: number;
  folder?: string;
  /** The sessions in which it has made requests, the latest last. */
  sessions: string[];
  /** When it last asked for permission. The answer is not logged. */
  askedAt?: number;
}

const runs: Reducer<Map<string, LoggedRun>> = {
  start: () => new Map(),
  parse: (line) => LOG_LINE.exec(line)?.groups,
  step(all, { time, run: id, message, rest: text }: Json) {
    const [at, key, rest] = [asTime(time) ?? 0, asText(id) ?? '', asText(text) ?? ''];
    const run = all.get(key) ?? { startedAt: at, sessions: [] };
    all.delete(key);
    all.set(key, run);
    if (all.size > MAX_RUNS) all.delete(all.keys().next().value ?? '');
    if (message === '"creating instance"') run.folder ??= /^ directory="?(.*?)"?\s*$/.exec(rest)?.[1];
    if (message === 'asking' && rest.startsWith(' id=per_')) run.askedAt = at;
    const session =
      message === 'loop' || message === 'created' ? /^ (?:session\.)?id=(ses_\w+)/.exec(rest)?.[1] : undefined;
    if (session) run.sessions = [...run.sessions.filter((other) => other !== session), session];
  },
  lastBytes: 2 ** 20,
};

export async function claims(context: LivenessContext<OpenCodeState>): Promise<Claims<LoggedRun | undefined>> {
  const log = context.agents.length > 0 ? await context.files.fold(`${context.home}/${LOG}`, runs) : undefined;
  // Kilo's screen logs under a run of its own, which opens no folder and no session.
  const atWork = [...(log?.values() ?? [])].filter(({ folder, sessions }) => folder ?? sessions[0]);
  const free = new Set(atWork.sort((a, b) => a.startedAt - b.startedAt));
  const runOf = new Map<Agent, LoggedRun>();
  for (const agent of context.agents) {
    const isOwn = ({ startedAt, folder = agent.cwd }: LoggedRun): boolean => {
      const delay = startedAt - agent.process.startedAt;
      return folder === agent.cwd && delay > -START_TIME_ERROR_MS && delay < FIRST_LINE_WITHIN_MS;
    };
    const run = [...free].find(isOwn);
    if (run && free.delete(run)) runOf.set(agent, run);
  }

  /** By session, the last run whose log names it. */
  const loggers = new Map([...(log?.values() ?? [])].flatMap((run) => run.sessions.map((id) => [id, run] as const)));
  const held = new Map<string, Claim<LoggedRun | undefined>>();
  // Those that the log speaks for choose first, and then the newest, which can only have written what is newer still.
  const isLogged = (agent: Agent): number => Number(Boolean(runOf.get(agent)?.sessions.length));
  for (const agent of context.agents.toReversed().sort((a, b) => isLogged(b) - isLogged(a))) {
    const run = runOf.get(agent);
    for (const [id, because] of sessionsOf(agent, run, held, loggers, context))
      held.set(id, { id, agent, because, mark: run ?? loggers.get(id) });
  }
  return { claims: [...held.values()], others: { holder: 'nobody', because: 'no running process has it open' } };
}

/** The session that the agent shows, and any other in which it has a turn under way, each with how that is known. */
function sessionsOf(
  agent: Agent,
  run: LoggedRun | undefined,
  held: ReadonlyMap<string, unknown>,
  loggers: ReadonlyMap<string, LoggedRun>,
  context: LivenessContext<OpenCodeState>,
): Map<string, string> {
  const { sessions, transcripts } = context;
  const isFree = (id: string): boolean =>
    !held.has(id) && transcripts.has(id) && transcripts.get(id)?.parent === undefined;
  const logged = (run?.sessions ?? []).filter(isFree);
  const free = [...sessions.values()]
    .filter(({ id }) => isFree(id))
    .sort((a, b) => b.file.modifiedAt - a.file.modifiedAt);
  const inFolder = free.filter(({ session }) => session.meta.cwd === agent.cwd);
  const named = agent.args.map((word) => word.replace(/^(--session|-s)=/, '')).find(isFree);
  const continued = agent.args.some((word) => word === '-c' || word === '--continue') ? inFolder[0]?.id : undefined;
  // The log is written in batches, so a new session is in the database first.
  const unlogged = likelySession(agent, run ? free.filter(({ id }) => !loggers.has(id)) : free);
  const guesses = [...logged.toReversed(), named, unlogged, continued].filter((id) => id !== undefined);

  const found = new Map<string, string>();
  const title = TITLE.exec(agent.pane?.title ?? '');
  // The title is the bare name on the home screen, and also in a session that has yet to be named.
  const hasTitle = (followed: FollowedSession | undefined): boolean =>
    title?.[1] === undefined
      ? followed?.session.meta.title === undefined
      : !!followed?.session.meta.title?.startsWith(title[1]);
  const candidates = [...guesses, ...(title?.[1] === undefined ? [] : [...inFolder, ...free].map(({ id }) => id))];
  const shown = title ? candidates.find((id) => !sessions.has(id) || hasTitle(sessions.get(id))) : guesses[0];
  for (const id of logged) {
    const followed = sessions.get(id);
    if (followed && isInTurn(followed)) found.set(id, 'the log shows a running process at work in it');
  }
  // A session is named in the database a moment before the title follows.
  const id = shown ?? (title?.[1] === undefined ? undefined : guesses[0]);
  if (id !== undefined)
    found.set(id, logged.includes(id) ? 'the log ties it to a running process' : 'a process runs in its folder');
  return found;
}
