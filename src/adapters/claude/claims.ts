// Each running Claude Code writes `sessions/<pid>.json`, which names its session and says what it is doing.
import type { Process } from '../../machine/processes/inspector.ts';
import type { Presence } from '../../session/presence.ts';
import { asNumber, asObject, asText, type Json } from '../../store/json.ts';
import type { Claim, Claims, LivenessContext, ProgramRule, SessionObservation } from '../liveness/index.ts';
import { resting } from '../liveness/evidence.ts';
import { argumentsTo, hasFlag, likelySession, nobody, START_SLACK_MS, unclaimed, unknown } from '../liveness/index.ts';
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
  isHeadless: (args) => hasFlag(args, /^(-p|--print)$/),
};

type ClaudeSessions = LivenessContext<ClaudeState>['sessions'];

export async function claims(context: LivenessContext<ClaudeState>): Promise<Claims<Json>> {
  const { processes, sessions, transcripts } = context;
  const files = await readStatusFiles(context);
  const held: Claim<Json>[] = [];
  const known = [];
  for (const file of files ?? []) {
    const [id = '', cwd, version, entrypoint] = [file.sessionId, file.cwd, file.version, file.entrypoint].map(asText);
    const writer = processes && writerOf(file, processes);
    if (writer) {
      // A script or a daemon runs the other kinds, with no person's view of them.
      const isAttended = (file.kind ?? 'interactive') === 'interactive' && !entrypoint?.startsWith('sdk');
      const [agent, holder] = [await context.agentOf(writer), isAttended ? 'terminal' : 'background'] as const;
      const followed = sessions.get(id);
      const contextWindow = followed && (await configuredWindow(followed, context, agent));
      const facts = transcripts.has(id) ? { cwd, contextWindow } : { cwd, version };
      const claim = { id, agent, holder, because: 'its status file names a running process', facts, mark: file };
      const jobId = file.kind === 'bg' ? /^\w[\w-]*$/.exec(asText(file.jobId) ?? '')?.[0] : undefined;
      held.push(jobId ? await attachable(claim, jobId, context) : claim);
    } else if (!processes || (await isFromElsewhere(file, context))) known.push(...uncheckedStatus(id, file, context));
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
    claims: held,
    known: [...(files && processes ? leftAtRest(files, others, sessions) : []), ...known],
    others,
  };
}

/** Esc before the first token leaves a turn open with no record. Only a kill leaves a status file to say otherwise. */
function* leftAtRest(
  files: Json[],
  closed: Presence,
  sessions: ClaudeSessions,
): Iterable<[string, SessionObservation]> {
  for (const { id, session, state } of sessions.values()) {
    if (state.isSubagent || session.turn?.phase !== 'started') continue;
    const left = files.findLast(({ sessionId }) => sessionId === id);
    const wasAtRest = left
      ? left.status === 'idle' || left.status === 'shell'
      : session.timeline.at(-1)?.kind === 'prompt';
    if (wasAtRest) yield [id, { presence: { ...closed, signal: resting('its prompt was taken back') } }];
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
