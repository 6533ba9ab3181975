// Each running Claude Code writes `sessions/<pid>.json`, which names its session and says what it is doing.
import type { Process } from '../../machine/processes/inspector.ts';
import { asNumber, asObject, asText } from '../../store/json.ts';
import { argumentsTo, hasFlag, type ProgramRule } from '../liveness/agents.ts';
import { likelySession, START_SLACK_MS, unclaimed } from '../liveness/evidence.ts';
import type { Claim, Claims, LivenessContext } from '../liveness/liveness.ts';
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
  return {
    claims: [...held.values()],
    accountedFor: written.map(({ agent }) => agent),
    known,
    others: files
      ? { holder: 'nobody', because: 'no running process has it open' }
      : { holder: 'unknown', because: 'its home has no status files' },
  };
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
  return {
    pid,
    sessionId,
    cwd: asText(file.cwd),
    version: asText(file.version),
    status: asText(file.status),
    waitingFor: asText(file.waitingFor),
    changedAt: asNumber(file.statusUpdatedAt ?? file.updatedAt),
    startedAt: asNumber(file.startedAt) ?? modifiedAt,
    procStart: asText(file.procStart) ?? '',
    pidDomain: asText(file.pidDomain) ?? '',
    unattended: (file.kind ?? 'interactive') !== 'interactive' || (asText(file.entrypoint)?.startsWith('sdk') ?? false),
  };
}

/** A kill leaves the file behind, and its pid may since have gone to another process, so the start must match too. */
function writerOf({ pid, procStart, startedAt }: StatusFile, processes: readonly Process[]): Process | undefined {
  const said = procStart.includes(':') ? Date.parse(`${procStart} UTC`) : NaN;
  const startedAsSaid = (process: Process): boolean => {
    if (/^\d+$/.test(procStart) && process.startTicks !== undefined) return procStart === process.startTicks;
    if (Number.isNaN(said)) return process.startedAt <= startedAt + START_SLACK_MS;
    return Math.abs(process.startedAt - said) <= START_SLACK_MS;
  };
  return (
    processes.find((process) => process.pid === pid && startedAsSaid(process)) ??
    // A container's process has another pid out here, but the same start.
    processes.find(({ startTicks, argv }) => startTicks === procStart && argumentsTo(program, argv))
  );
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
