import type { Passage } from '../src/view/wrap.ts';

export type Section = 'request' | 'plan' | 'timeline' | 'hotspots' | 'changes' | 'subagents';

/** What the person has chosen. With the fleet, the time and the terminal's size, it decides all that is drawn. */
export interface UiState {
  /** A session's key. Until there is one, the first row is selected. */
  selected?: string;
  /** Where the selection last was, for when its session goes away. */
  selectedAt: number;
  find: string;
  /** Keys go into the search. */
  typing: boolean;
  quiet: 'auto' | 'folded' | 'shown';
  /** The drill-ins that are open: a session's, then its subagent's, and so on. */
  drillIns: readonly DrillInState[];
  /** Lies over the table or the drill-in. */
  page?: Page;
  /** Takes the place of the key line for a moment. */
  notice?: string;
}

export interface DrillInState {
  key: string;
  section?: Section;
  zoomed: boolean;
  find: string;
  /** The id of the item that each section has been moved to. */
  cursors: Partial<Record<Section, string>>;
}

export interface Page {
  title: string;
  passages: readonly Passage[];
  /** What `c` copies. */
  copy?: string;
  scroll: number;
}

export const INITIAL_UI: UiState = { selectedAt: 0, find: '', typing: false, quiet: 'auto', drillIns: [] };

export const drillInOf = (key: string): DrillInState => ({ key, zoomed: false, find: '', cursors: {} });
