// Each running Claude Code writes `sessions/<pid>.json`, which names its session and says what it is doing.
import type { Process } from '../../machine/processes/inspector.ts';
import type { Presence } from '../../session/presence.ts';
import { asNumber, asObject, asText, type Json } from '../../store/json.ts';
import type { Claim, Claims, LivenessContext, ProgramRule, SessionObservation } from '../liveness/index.ts';
import {
  argumentsTo,
  hasFlag,
  likelySession,
  nobody,
  resting,
  sessionsInTurn,
  START_SLACK_MS,
  unclaimed,
  unknown,
} from '../liveness/index.ts';
import { statusTime, uncheckedStatus } from './activity.ts';
import type { ClaudeState } from './records/state.ts';
import { home } from './store.ts';
import { configuredWindow } from './window.ts';

const TOOL =
  /^(agents|attach|auth|auto-mode|bg-(spare|pty-host)|config|daemon|doctor|install|logs|mcp|migrate-installer|plugins?|remote-control|setup-token|update|upgrade|-h|--help|-v|--version|--ripgrep|--(bg|daemon|chrome-native|claude-in-chrome|computer-use)-[\w-]+)$/;

export const program: ProgramRule = {
  command: 'claude',
  npmPackage: '@anthropic-ai/claude-code',
  home,
  promptLikeCommands: /^(auth|config|doctor|install|update|upgrade)$/,
  isTool: ([first = '']) => TOOL.test(first),
  isHeadless: (args) => hasFlag(args, /^(-p|--print|--(input|output)-format(=.*)?)$/),
};

type ClaudeContext = LivenessContext<ClaudeState>;
type ClaudeSessions = ClaudeContext['sessions'];

export async function claims(context: ClaudeContext): Promise<Claims<Json>> {
  const { processes, sessions } = context;
  const files = await readStatusFiles(context);
  const held: Claim<Json>[] = [];
  const known = [];
  for (const file of files ?? []) {
    const id = currentSessionOf(file, sessions);
    const writer = processes && writerOf(file, processes);
    if (writer) held.push(await claimOf(id, file, writer, context));
    else if (!processes || (await isFromElsewhere(file, context))) known.push(...uncheckedStatus(id, file, context));
  }
  // Two terminals can open one session. The one that is not at rest speaks for it, so it goes last.
  held.sort((a, b) => Number(b.mark?.status === 'idle') - Number(a.mark?.status === 'idle'));
  // Older versions write no status file.
  for (const agent of unclaimed(context.agents, held)) {
    const free = [...sessions.values()].filter(({ id }) => held.every((claim) => claim.id !== id));
    const id = likelySession(agent, free);
    if (id !== undefined) held.push({ id, agent, because: 'a process runs in its folder' });
  }
  const others = files ? nobody('no running process has it open') : unknown('its home has no status files');
  return {
    claims: held.filter(({ mark }) => !mark?.parkedJobId).map((claim) => withViewer(claim, held)),
    // A terminal that only lists its background jobs has no row of its own.
    sessionless: (agent) => ({ holder: unclaimed([agent], held).length > 0 ? 'terminal' : 'background' }),
    known: [...(files && processes ? leftAtRest(files, others, sessions) : []), ...known],
    others,
  };
}

async function claimOf(id: string, file: Json, writer: Process, context: ClaudeContext): Promise<Claim<Json>> {
  const [agent, followed] = [await context.agentOf(writer), context.sessions.get(id)];
  const contextWindow = followed && (await configuredWindow(followed, context, agent));
  const facts = {
    cwd: asText(file.cwd),
    ...(context.transcripts.has(id) ? { contextWindow } : { version: asText(file.version) }),
  };
  const because = 'its status file names a running process';
  const claim = { id, agent, holder: holderOf(file), because, facts, mark: file };
  const jobId = file.kind === 'bg' ? /^\w[\w-]*$/.exec(asText(file.jobId) ?? '')?.[0] : undefined;
  return jobId ? attachable(claim, jobId, context) : claim;
}

/** Up to 2.1.204 at least, `/clear` leaves the old id in the file (anthropics/claude-code#95439). 2.1.358 updates it. */
function currentSessionOf(file: Json, sessions: ClaudeSessions): string {
  const id = asText(file.sessionId) ?? '';
  const mayBeStale = /^2\.1\.[12]?\d?\d$/.test(asText(file.version) ?? '');
  if (!mayBeStale) return id;
  const leftAt = Math.max(sessions.get(id)?.session.lastEventAt ?? 0, asNumber(file.startedAt) ?? 0);
  // The process that cleared goes on writing its status, and one that only shares the folder does not.
  const writtenAt = (statusTime(file) ?? Infinity) + START_SLACK_MS;
  const [latest] = [...sessions.values()]
    .filter(({ state, session: { meta } }) => state.followsClear && meta.cwd === file.cwd)
    .filter(({ session: { startedAt = 0 } }) => startedAt >= leftAt && startedAt <= writtenAt)
    .sort((a, b) => b.file.modifiedAt - a.file.modifiedAt);
  return latest?.id ?? id;
}

/** A script has nobody to look at it, and a background job has only while a terminal is attached to it. */
function holderOf({ kind = 'interactive', entrypoint, unwatched, spare }: Json): Claim['holder'] {
  const isAttended = kind === 'bg' ? !unwatched && !spare : kind === 'interactive';
  return isAttended && !asText(entrypoint)?.startsWith('sdk') ? 'terminal' : 'background';
}

/**
 * The left arrow hands a session to a background job, under a new id. The terminal then lists its jobs, and its status
 * file keeps the old id and status for good (the live scenario `claude-watched/backgrounded` shows it).
 */
function withViewer(claim: Claim<Json>, all: readonly Claim<Json>[]): Claim<Json> {
  const viewer = all.find(({ mark }) => mark?.parkedJobId && mark.parkedJobId === claim.mark?.jobId)?.agent;
  if (!viewer) return claim;
  return { ...claim, holder: 'terminal', agent: { ...claim.agent, paneLink: claim.agent.paneLink ?? viewer.paneLink } };
}

/** Esc before the first token leaves a turn open with no record. Only a kill leaves a status file to say otherwise. */
function* leftAtRest(
  files: Json[],
  closed: Presence,
  sessions: ClaudeSessions,
): Iterable<[string, SessionObservation]> {
  for (const { id, session, state } of sessionsInTurn(sessions)) {
    if (state.isSubagent) continue;
    const left = files.findLast(({ sessionId }) => sessionId === id);
    const wasAtRest = left
      ? left.status === 'idle' || left.status === 'shell'
      : session.timeline.at(-1)?.kind === 'prompt';
    const signal = resting(state.isContinued ? 'it was continued in another session' : 'its prompt was taken back');
    if (wasAtRest || state.isContinued || left?.parkedJobId) yield [id, { presence: { ...closed, signal } }];
  }
}

/** A background session is found in the pane that is attached to it. That pane can move on to other sessions, so it is not read. */
async function attachable(claim: Claim<Json>, jobId: string, context: LivenessContext): Promise<Claim<Json>> {
  const viewer = context.processes?.findLast(({ argv }) =>
    argumentsTo(program, argv)?.join(' ').startsWith(`attach ${jobId}`),
  );
  const paneLink = viewer && (await context.agentOf(viewer)).paneLink;
  return { ...claim, agent: { ...claim.agent, paneLink }, attach: ['claude', 'attach', jobId] };
}

/** The latest news last; `undefined` where there is no such folder. The `.key` file beside each is a secret, and is not read. */
async function readStatusFiles({ home, files }: LivenessContext): Promise<Json[] | undefined> {
  const inside = files.inside(`${home}/sessions`)?.filter(({ path }) => /\/\d+\.json$/.test(path));
  const read = inside?.map(async (file) => ({ startedAt: file.modifiedAt, ...asObject(await files.json(file.path)) }));
  const timeOf = (file: Json): number => statusTime(file) ?? asNumber(file.startedAt) ?? 0;
  const found: Json[] | undefined = read && (await Promise.all(read));
  return found?.filter(({ pid, sessionId }) => pid && asText(sessionId)).sort((a, b) => timeOf(a) - timeOf(b));
}

/** A kill leaves the file behind, and its pid may since have gone to another process, so the start must match too. */
function writerOf({ pid, ...file }: Json, processes: readonly Process[]): Process | undefined {
  // `procStart` is the kernel's tick count on Linux, and what `ps -o lstart` prints in UTC on macOS.
  const [procStart, startedAt] = [asText(file.procStart) ?? '', asNumber(file.startedAt) ?? 0];
  const said = procStart.includes(':') ? Date.parse(`${procStart} UTC`) : NaN;
  const startedAsSaid = (process: Process): boolean => {
    if (/^\d+$/.test(procStart) && process.startTicks !== undefined) return procStart === process.startTicks;
    if (Number.isNaN(said)) return process.startedAt <= startedAt + START_SLACK_MS;
    return Math.abs(process.startedAt - said) <= START_SLACK_MS;
  };
  // A container's process has another pid out here, but the same start.
  const isContained = (other: Process): unknown => other.startTicks === procStart && argumentsTo(program, other.argv);
  return processes.find((process) => process.pid === pid && startedAsSaid(process)) ?? processes.find(isContained);
}

/** Whether its pid belongs to another machine or container, so that it proves nothing to find no such process. */
async function isFromElsewhere({ pidDomain }: Json, { machine, inspector }: LivenessContext): Promise<boolean> {
  const [, machineId, pidNamespace] = /^linux:([^:]*):(.+)$/.exec(asText(pidDomain) ?? '') ?? [];
  if (pidNamespace === undefined) return false;
  if (machine.platform !== 'linux') return true;
  const here = await inspector.processTableId();
  const differs = (ours?: string, theirs?: string): boolean => Boolean(ours && theirs && ours !== theirs);
  return differs(here.pidNamespace, pidNamespace) || differs(here.machineId, machineId);
}
