// Which process has which session open.
import type { Process } from '../../machine/processes/inspector.ts';
import type { ObserveContext } from '../observation.ts';
import { findAgents } from '../shared/agents.ts';
import { likelySession } from '../shared/likely-session.ts';
import { argumentsTo } from '../shared/program.ts';
import { home } from './store.ts';
import type { ClaudeState } from './records/state.ts';
import { writerOf, type StatusFile } from './status.ts';

export interface Holder {
  process: Process;
  cwd: string | undefined;
  unattended: boolean;
  /** Absent for an older version, and until the start-up dialogs are answered. */
  file?: StatusFile;
}

const PROGRAM = { command: 'claude', npmPackage: '@anthropic-ai/claude-code', home };
/** Run so, the command is a tool or a helper rather than a session. */
const NO_SESSION =
  /^(agents|attach|auth|auto-mode|config|daemon|doctor|install|logs|mcp|migrate-installer|plugins?|remote-control|setup-token|update|upgrade|-h|--help|-v|--version|--ripgrep|--(bg|daemon|chrome-native|claude-in-chrome|computer-use)-[\w-]+)$/;

/** By session id. A process with no session yet goes by its pid. */
export async function findHolders(
  scene: ObserveContext<ClaudeState>,
  files: readonly StatusFile[],
  processes: readonly Process[],
): Promise<Map<string, Holder>> {
  const holders = new Map<string, Holder>();
  const writers = new Set<Process>();
  for (const file of files) {
    const process = writerOf(file, processes) ?? writerInContainer(file, processes);
    if (!process) continue;
    writers.add(process);
    // Two terminals can open one session: one at rest hides nothing that the other does.
    if (file.status === 'idle' && (holders.get(file.sessionId)?.file?.status ?? 'idle') !== 'idle') continue;
    holders.set(file.sessionId, { process, cwd: file.cwd, unattended: file.unattended, file });
  }

  const agents = (await findAgents(scene, PROGRAM)) ?? [];
  const silent = agents.filter(
    ({ chain, args }) => !chain.some((process) => writers.has(process)) && !NO_SESSION.test(args[0] ?? ''),
  );
  // The newest chooses first, since it can only have written what is newer still.
  for (const agent of silent.reverse()) {
    const { process, cwd, args } = agent;
    const unattended = process.tty === undefined || args.includes('-p') || args.includes('--print');
    const free = scene.sessions.filter(({ id, state }) => !state.isSubagent && !holders.has(id));
    holders.set(likelySession(agent, free)?.id ?? `pid-${process.pid}`, { process, cwd, unattended });
  }
  return holders;
}

/** A container's process has another pid out here, but the same start. */
function writerInContainer({ procStart }: StatusFile, processes: readonly Process[]): Process | undefined {
  return processes.find(({ startTicks, argv }) => procStart && startTicks === procStart && argumentsTo(PROGRAM, argv));
}
