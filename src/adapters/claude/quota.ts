// Claude Code's rate limits, from the status-line payloads that `fleetwatch quota install` has it save.
import type { Usage } from '../../session/session.ts';
import { asNumber, asObject, asTime } from '../../store/json.ts';
import type { FollowedSession, SideContext } from '../observation.ts';

const WINDOW_MINUTES = { five_hour: 5 * 60, seven_day: 7 * 24 * 60 };

export const quotaFolder = (hooksFolder: string): string => `${hooksFolder}/claude-quota-v1`;

export async function savedLimits(
  { id, session }: FollowedSession,
  { files, hooksFolder }: SideContext,
): Promise<Usage['limits']> {
  const folder = quotaFolder(hooksFolder);
  const file = files.inside(folder)?.find(({ path }) => path === `${folder}/${id}.json`);
  if (!file) return undefined;
  const limits = asObject(asObject(await files.json(file.path)).rate_limits);
  const windows = Object.entries(WINDOW_MINUTES).flatMap(([name, windowMinutes]) => {
    const { used_percentage, resets_at } = asObject(limits[name]);
    const [usedPercent, resetSeconds] = [asNumber(used_percentage), asNumber(resets_at)];
    return usedPercent === undefined
      ? []
      : { usedPercent, windowMinutes, resetsAt: resetSeconds ? resetSeconds * 1000 : asTime(resets_at) };
  });
  // The status line is drawn again on a resize, with the figures of the last reply. So they are no newer than that.
  const at = Math.min(file.modifiedAt, session.lastEventAt ?? Infinity);
  return windows.length > 0 && at >= (session.usage.limits?.at ?? 0) ? { windows, at } : undefined;
}
