// One process can leave a session for another. Only the project's log of typed lines tells which process did.
import { asObjects, asText, asTime } from '../../store/json.ts';

/** A session that some process may have open. */
export interface Candidate {
  id: string;
  projectFolder: string;
  openedAt: number;
  isResumed: boolean;
  modifiedAt: number;
}

interface Switch {
  /** The log goes on naming a process by a session that it has left. */
  sessionId: string;
  at: number;
  /** It opens a new session at once, rather than a list of old ones that may be closed again. */
  clears: boolean;
}

const SWITCH = /^\/(?:(clear|new)|resume|chat)\b/;
const TIME_TO_CLEAR = 10_000;

export function switchesIn(log: unknown): Switch[] {
  return asObjects(log).flatMap((line) => {
    const [command, at] = [SWITCH.exec(asText(line.message) ?? ''), asTime(line.timestamp)];
    return command && at !== undefined
      ? [{ sessionId: asText(line.sessionId) ?? '', at, clears: command[1] !== undefined }]
      : [];
  });
}

/** By the id of the session that each process began with, the one that it has switched to. `later` is in order of opening. */
export function lastOpened(
  firsts: readonly Candidate[],
  later: readonly Candidate[],
  switches: readonly Switch[],
): Map<string, Candidate> {
  const trails = firsts.map((first) => ({ first, current: first, ids: [first.id] }));
  for (const next of later) {
    const takers = switches.flatMap((typed) =>
      trails.filter(
        ({ current, ids }) =>
          leadsTo(typed, current, next) && [...ids, next.id].some((id) => typed.sessionId.startsWith(id)),
      ),
    );
    const taker = takers.at(-1);
    if (!taker) continue;
    taker.current = next;
    taker.ids.push(next.id);
  }
  return new Map(trails.map(({ first, current }) => [first.id, current]));
}

function leadsTo({ at, clears }: Switch, current: Candidate, next: Candidate): boolean {
  if (at < current.openedAt || at > next.openedAt) return false;
  return clears ? next.openedAt - at < TIME_TO_CLEAR : next.isResumed && current.modifiedAt <= next.openedAt;
}
