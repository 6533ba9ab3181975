// What fleetwatch's hooks leave on disk: for each session and event, the agent's latest payload, dated by its file.
import { posix } from 'node:path';
import type { ObserveContext } from '../observation.ts';

export interface HookEntry {
  sessionId: string;
  event: string;
  at: number;
  path: string;
}

/** The version names the layout, so that hooks installed by another release are never misread. */
export function hookStore(hooksFolder: string, vendor: string): string {
  return `${hooksFolder}/${vendor}-v1`;
}

/** By session id, newest first. */
export function hookEntries(
  { files, hooksFolder }: Pick<ObserveContext, 'files' | 'hooksFolder'>,
  vendor: string,
): Map<string, HookEntry[]> {
  const bySession = new Map<string, HookEntry[]>();
  const newestFirst = files.inside(hookStore(hooksFolder, vendor))?.toSorted((a, b) => b.modifiedAt - a.modifiedAt);
  for (const { path, modifiedAt } of newestFirst ?? []) {
    const [sessionId, event, extension] = posix.basename(path).split('.');
    if (sessionId && event && extension === 'json')
      bySession.set(sessionId, [...(bySession.get(sessionId) ?? []), { sessionId, event, at: modifiedAt, path }]);
  }
  return bySession;
}
