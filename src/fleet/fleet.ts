import type { Place, SessionEvent } from '../session/events.ts';
import type { FleetState, SessionState } from '../session/state.ts';

/** The store that everything subscribes to. Its functions need no `this`. */
export interface Fleet {
  /** The same object until something changes. */
  state: () => FleetState;
  subscribe: (listener: () => void) => () => void;
  /** Resolves once every host, or the one that is named, is down or has a row for each session, if only a preview. */
  shown: (host?: string) => Promise<void>;
  /** Resolves once every host has been read in full or is down. */
  settled: () => Promise<void>;
  /** Reads this session's history before the others'. */
  focus: (key: string) => void;
  /** Looks this far back from now on, in ms. */
  setSince: (since: number) => void;
  /** From now on, lists the sessions with these ids whatever their age, in place of those given before. */
  include: (ids: readonly string[]) => void;
  /** Looks again at everything, and retries the hosts that are down. */
  refresh: () => void;
  /** Every event of a session, whole and in order. */
  events: (state: SessionState) => AsyncIterable<SessionEvent>;
  /** The whole events of the record that a timeline entry came from. */
  eventsAt: (state: SessionState, place: Place) => Promise<SessionEvent[]>;
  /** Saves checkpoints and closes the sources. */
  close: () => void;
}
