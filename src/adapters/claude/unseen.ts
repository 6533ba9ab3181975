// Status files whose writer cannot be seen from here.
import type { Presence } from '../../session/presence.ts';
import type { ObserveContext } from '../observation.ts';
import type { Asker } from './asking.ts';
import { reportOfStatus, type Report } from './signal.ts';
import type { StatusFile } from './status.ts';

/** A killed process leaves its last status behind, so one that cannot be checked is believed only for a while. */
const BELIEVED_FOR = 30 * 60_000;
const LINUX_DOMAIN = /^linux:([^:]*):(.+)$/;

export const UNSEEN: Presence = { holder: 'unknown', because: 'its process cannot be seen from here' };

/** Whether its pid belongs to another machine or container, so that it proves nothing to find no such process. */
export async function isFromElsewhere(
  { pidDomain = '' }: StatusFile,
  { machine, inspector }: ObserveContext,
): Promise<boolean> {
  const [, machineId, pidNamespace] = LINUX_DOMAIN.exec(pidDomain) ?? [];
  if (pidNamespace === undefined) return false;
  if (machine.platform !== 'linux') return true;
  const here = await inspector.processTableId();
  return (
    (here.pidNamespace ?? pidNamespace) !== pidNamespace ||
    (machineId !== '' && (here.machineId || machineId) !== machineId)
  );
}

export function uncheckedReport(file: StatusFile, now: number, askers: readonly Asker[]): Report | undefined {
  const report = now - (file.changedAt ?? 0) < BELIEVED_FOR ? reportOfStatus(file, askers) : undefined;
  return report && { ...report, because: `${report.because}, but ${UNSEEN.because}`, doubtful: true };
}
