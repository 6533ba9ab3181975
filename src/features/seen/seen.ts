import { watchOwnFile } from '../../machine/own-files.ts';
import type { SessionState } from '../../session/state.ts';
import { finishedAt } from '../../session/finish.ts';
import { CLOCK_TOLERANCE_MS } from '../../session/plausible-times.ts';
import { type Mark, type Marks, merge, orderOf, readMarks, shareMarks } from './marks.ts';

/** Which finished turns the user has yet to look at. Its functions need no `this`. */
export interface Seen {
  /** Its turn finished while some fleetwatch was watching, and has not been marked. */
  isNew: (state: SessionState) => boolean;
  mark: (states: readonly SessionState[]) => void;
  markUnseen: (state: SessionState) => void;
  /** Records the new finishes among these, for other and later runs. */
  witness: (states: readonly SessionState[]) => void;
  /** Also fires for the marks that another process makes. */
  subscribe: (listener: () => void) => () => void;
}

interface SeenOptions {
  /** When the watching began, on our clock. */
  from: number;
  /** Absent to remember nothing. */
  file?: string;
  /** Our clock, by which a time in the future is known to be wrong. */
  now?: () => number;
}

export function openSeen({ from, file, now = () => Infinity }: SeenOptions): Seen {
  let marks: Marks = file ? readMarks(file) : new Map();
  const listeners = new Set<() => void>();
  let stopWatching: (() => void) | undefined;

  // A clock that ran fast and was put right must not hide the finishes that come before it has caught up.
  const isFuture = (time: number): boolean => time > now() + CLOCK_TOLERANCE_MS;

  function markOf(state: SessionState): Mark | undefined {
    const at = finishedAt(state);
    if (at === undefined) return undefined;
    const known = marks.get(state.key);
    if (
      known &&
      (known.finishedAt === at || (known.finishedAt > at && !isFuture(known.finishedAt - state.clockOffset)))
    )
      return known;
    if (from < Infinity && isFuture(from)) from = now() - CLOCK_TOLERANCE_MS;
    const order = known && orderOf(known) >= at ? orderOf(known) + 1 : undefined;
    return at - state.clockOffset >= from ? { key: state.key, finishedAt: at, seen: false, order } : undefined;
  }

  // No lock is taken. A write that loses a race is made again when its maker sees the winner's file.
  function add(more: readonly Mark[]): void {
    const before = marks;
    marks = merge(marks, more);
    if (file) marks = shareMarks(file, marks);
    if (marks !== before) for (const listener of listeners) listener();
  }

  const unseen = (states: readonly SessionState[]): Mark[] =>
    states.flatMap((state) => markOf(state) ?? []).filter(({ seen }) => !seen);
  const onFileChange = (): void => add([]);

  return {
    isNew: (state) => markOf(state)?.seen === false,
    mark(states) {
      const marked = unseen(states).map((mark) => ({ ...mark, seen: true }));
      if (marked.length > 0) add(marked);
    },
    markUnseen(state) {
      const at = finishedAt(state);
      const unseenTimes = (marks.get(state.key)?.unseenTimes ?? 0) + 1;
      if (at !== undefined)
        add([{ key: state.key, finishedAt: at, seen: false, unseenTimes, order: markOf(state)?.order }]);
    },
    witness(states) {
      const unrecorded = unseen(states).filter((mark) => marks.get(mark.key) !== mark);
      if (unrecorded.length > 0) add(unrecorded);
    },
    subscribe(listener) {
      if (file && listeners.size === 0) stopWatching = watchOwnFile(file, onFileChange);
      listeners.add(listener);
      return () => {
        listeners.delete(listener);
        if (listeners.size === 0) stopWatching?.();
      };
    },
  };
}
