// `sessions/<pid>.json`: what each running Claude Code says of itself.
import type { Process } from '../../machine/processes/inspector.ts';
import { asNumber, asObject, asText } from '../../store/json.ts';
import type { ObserveContext } from '../observation.ts';

export interface StatusFile {
  pid: number;
  sessionId: string;
  cwd?: string;
  version?: string;
  /** Absent in older versions. */
  status?: string;
  waitingFor?: string;
  changedAt?: number;
  startedAt: number;
  procStart?: string;
  pidDomain?: string;
  /** Run by a script or a daemon, with no person's view of it. */
  unattended: boolean;
}

/** The `.key` file beside each one is a secret. */
const STATUS_FILE = /\/\d+\.json$/;
/** `ps` gives a start time to the second. */
const START_SLACK = 2000;

/** The latest news last; `undefined` where there is no such folder. */
export async function readStatusFiles({ home, files }: ObserveContext): Promise<StatusFile[] | undefined> {
  const inside = files.inside(`${home}/sessions`)?.filter(({ path }) => STATUS_FILE.test(path));
  if (!inside) return undefined;
  const found = await Promise.all(
    inside.map(async (file) => parseStatus(await files.json(file.path), file.modifiedAt)),
  );
  return found
    .flatMap((file) => file ?? [])
    .sort((a, b) => (a.changedAt ?? a.startedAt) - (b.changedAt ?? b.startedAt));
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
    procStart: asText(file.procStart),
    pidDomain: asText(file.pidDomain),
    unattended: (file.kind ?? 'interactive') !== 'interactive' || (asText(file.entrypoint)?.startsWith('sdk') ?? false),
  };
}

/** A kill leaves the file behind, and its pid may since have gone to another process. */
export function writerOf(file: StatusFile, processes: readonly Process[]): Process | undefined {
  const process = processes.find(({ pid }) => pid === file.pid);
  return process && startedAsSaid(process, file) ? process : undefined;
}

/** `procStart` is the kernel's tick count on Linux, and what `ps -o lstart` prints in UTC on macOS. */
function startedAsSaid(process: Process, { procStart = '', startedAt }: StatusFile): boolean {
  if (/^\d+$/.test(procStart) && process.startTicks !== undefined) return procStart === process.startTicks;
  const said = procStart.includes(':') ? Date.parse(`${procStart} UTC`) : NaN;
  return Number.isNaN(said)
    ? process.startedAt <= startedAt + START_SLACK
    : Math.abs(process.startedAt - said) <= START_SLACK;
}
