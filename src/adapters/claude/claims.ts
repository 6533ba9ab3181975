// Each running Claude Code writes `sessions/<pid>.json`, which names its session and says what it is doing.
import type { Process } from '../../machine/processes/inspector.ts';
import { asNumber, asObject, asText } from '../../store/json.ts';
import type { Claim, Claims, LivenessContext, ProgramRule } from '../liveness/index.ts';
import { argumentsTo, hasFlag, likelySession, nobody, START_SLACK_MS, unclaimed, unknown } from '../liveness/index.ts';
import { type Status, uncheckedStatus } from './activity.ts';
import type { ClaudeState } from './records/state.ts';
import { home } from './store.ts';

const TOOL =
  /^(agents|attach|auth|auto-mode|config|daemon|doctor|install|logs|mcp|migrate-installer|plugins?|remote-control|setup-token|update|upgrade|-h|--help|-v|--version|--ripgrep|--(bg|daemon|chrome-native|claude-in-chrome|computer-use)-[\w-]+)$/;

export const program: ProgramRule = {
  command: 'claude',
  npmPackage: '@anthropic-ai/claude-code',
  home,
  isTool: ([first = '']) => TOOL.test(first),
  isHeadless: (args) => hasFlag(args, /^(-p|--print)$/),
};

interface StatusFile extends Status {
  pid: number;
  sessionId: string;
  cwd?: string;
  version?: string;
  startedAt: number;
  /** The kernel's tick count at its start on Linux, and what `ps -o lstart` prints in UTC on macOS. */
  procStart: string;
  pidDomain: string;
  /** Run by a script or a daemon, with no person's view of it. */
  unattended: boolean;
}

export async function claims(context: LivenessContext<ClaudeState>): Promise<Claims<Status>> {
  const { processes, sessions, transcripts } = context;
  const files = await readStatusFiles(context);
  const written: Claim<Status>[] = [];
  const known = [];
  for (const file of files ?? []) {
    const { sessionId: id, cwd, version, unattended } = file;
    const writer = processes && writerOf(file, processes);
    if (writer) {
      const [agent, holder] = [await context.agentOf(writer), unattended ? 'background' : 'terminal'] as const;
      const facts = transcripts.has(id) ? {} : { version };
      written.push({ id, agent, holder, because: 'its status file names a running process', cwd, facts, mark: file });
    } else if (!processes || (await isFromElsewhere(file, context))) known.push(...uncheckedStatus(id, file, context));
  }
  // Two terminals can open one session. The one that is not at rest speaks for it.
  const isAtRest = ({ mark }: Claim<Status>): number => Number(mark?.status === 'idle');
  const held = new Map(written.toSorted((a, b) => isAtRest(b) - isAtRest(a)).map((claim) => [claim.id, claim]));

  // Older versions write no status file.
  for (const agent of unclaimed(context.agents, written)) {
    const free = [...sessions.values()].filter(({ id, state }) => !state.isSubagent && !held.has(id));
    const id = likelySession(agent, free);
    if (id !== undefined) held.set(id, { id, agent, because: 'a process runs in its folder' });
  }
  const others = files ? nobody('no running process has it open') : unknown('its home has no status files');
  return { claims: [...held.values()], accountedFor: written.map(({ agent }) => agent), known, others };
}

/** The latest news last; `undefined` where there is no such folder. The `.key` file beside each is a secret, and is not read. */
async function readStatusFiles({ home, files }: LivenessContext): Promise<StatusFile[] | undefined> {
  const inside = files.inside(`${home}/sessions`)?.filter(({ path }) => /\/\d+\.json$/.test(path));
  const found = inside?.map(async ({ path, modifiedAt }) => parseStatus(await files.json(path), modifiedAt) ?? []);
  const timeOf = (file: StatusFile): number => file.changedAt ?? file.startedAt;
  return found && (await Promise.all(found)).flat().sort((a, b) => timeOf(a) - timeOf(b));
}

function parseStatus(value: unknown, modifiedAt: number): StatusFile | undefined {
  const file = asObject(value);
  const [pid, sessionId] = [asNumber(file.pid), asText(file.sessionId)];
  if (pid === undefined || !sessionId) return undefined;
  const [cwd, version, status, waitingFor] = [file.cwd, file.version, file.status, file.waitingFor].map(asText);
  const [procStart = '', pidDomain = '', entry = ''] = [file.procStart, file.pidDomain, file.entrypoint].map(asText);
  const [changedAt, startedAt = modifiedAt] = [file.statusUpdatedAt ?? file.updatedAt, file.startedAt].map(asNumber);
  const unattended = (file.kind ?? 'interactive') !== 'interactive' || entry.startsWith('sdk');
  return { pid, sessionId, cwd, version, status, waitingFor, changedAt, startedAt, procStart, pidDomain, unattended };
}

/** A kill leaves the file behind, and its pid may since have gone to another process, so the start must match too. */
function writerOf({ pid, procStart, startedAt }: StatusFile, processes: readonly Process[]): Process | undefined {
  const said = procStart.includes(':') ? Date.parse(`${procStart} UTC`) : NaN;
  const startedAsSaid = (process: Process): boolean => {
    if (/^\d+$/.test(procStart) && process.startTicks !== undefined) return procStart === process.startTicks;
    if (Number.isNaN(said)) return process.startedAt <= startedAt + START_SLACK_MS;
    return Math.abs(process.startedAt - said) <= START_SLACK_MS;
  };
  // A container's process has another pid out here, but the same start.
  const isContained = ({ startTicks, argv }: Process): unknown =>
    startTicks === procStart && argumentsTo(program, argv);
  return processes.find((process) => process.pid === pid && startedAsSaid(process)) ?? processes.find(isContained);
}

/** Whether its pid belongs to another machine or container, so that it proves nothing to find no such process. */
async function isFromElsewhere({ pidDomain }: StatusFile, { machine, inspector }: LivenessContext): Promise<boolean> {
  const [, machineId, pidNamespace] = /^linux:([^:]*):(.+)$/.exec(pidDomain) ?? [];
  if (pidNamespace === undefined) return false;
  if (machine.platform !== 'linux') return true;
  const here = await inspector.processTableId();
  const differs = (ours?: string, theirs?: string): boolean => Boolean(ours && theirs && ours !== theirs);
  return differs(here.pidNamespace, pidNamespace) || differs(here.machineId, machineId);
}
