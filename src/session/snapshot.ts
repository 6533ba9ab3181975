// The fold changes a session in place, which is what makes it fast, yet whoever holds a `SessionState` must never see it
// change. So a session is frozen when it is handed out, and the fold goes on in a copy. Silent sessions are never copied.
import type { Session } from './session.ts';

export function snapshot(session: Session): Readonly<Session> {
  return Object.freeze(session);
}

/** The session itself, or a copy if it has been handed out. */
export function writable(session: Session): Session {
  return Object.isFrozen(session) ? deepCopy(session) : session;
}

/** For plain JSON data. Unlike `structuredClone`, it shares strings, and the parts that are never changed in place. */
export function deepCopy<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(deepCopy) as Value;
  const copy = { ...value };
  for (const key in copy) {
    const part = copy[key];
    if (typeof part === 'object' && part !== null && !isNeverChanged(key, part)) copy[key] = deepCopy(part);
  }
  return copy;
}

/** A call's action, or a file's slices. A table whose keys come from a transcript may have entries of those names too. */
function isNeverChanged(key: string, part: object): boolean {
  return key === 'action' ? 'type' in part : key === 'slices' && Array.isArray(part);
}
