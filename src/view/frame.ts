import type { AwaySummary } from '../features/away/events.ts';
import type { SearchProgress } from '../features/history/search/background.ts';
import type { Review } from '../features/review/reviews.ts';
import type { FleetState, SessionState } from '../session/state.ts';
import type { Clock } from './clock.ts';
import type { Size } from './line.ts';
import type { ListRow } from './rows.ts';

/** The fleet at one moment, and the room to draw it in. */
export interface Frame {
  fleet: FleetState;
  /** Every top-level session, in the order to show them. */
  rows: readonly ListRow[];
  size: Size;
  clock: Clock;
  /** How far back the fleet looks, in ms. */
  since: number;
  demo: boolean;
  /** The variables that move the agents' homes. */
  homeVariables: readonly string[];
  /** The name of the filter that narrows the list, if any. */
  filter?: string;
  /** What git has said of a session's checkout so far. */
  reviewOf?: (state: SessionState) => Review | undefined;
  /** A model's sentence about a session, where there is one. */
  summaryOf: (state: SessionState) => string | undefined;
  /** What happened while the user was away, for as long as that is news. */
  absence?: AwaySummary;
  /** How the search of whole transcripts stands. */
  search?: SearchProgress;
  /** The rows of the session's own pane, while they are being read. */
  screenOf?: (state: SessionState) => readonly string[] | undefined;
  /** Whether a follow-up prompt could be sent to it now. */
  takesPrompt?: (state: SessionState) => boolean;
}

/** The least that the screens are designed for. */
export const MIN_COLUMNS = 40;

/** Rows become cards. */
export const isNarrow = ({ columns }: Size): boolean => columns < 60;

/** The preview, the column heads and the key line give way to sessions. */
export const isShort = ({ rows }: Size): boolean => rows < 14;

export const hasRemote = ({ hosts }: FleetState): boolean => hosts.some(({ name }) => name !== 'local');
