import type { ReactNode } from 'react';
import type { TimelineEntry } from '../src/session/session.ts';
import type { Frame } from '../src/view/frame.ts';
import type { ListState } from '../src/view/list.ts';
import type { RequestPageState } from './answer/state.ts';

/** What the user has chosen. With the fleet, the time and the terminal's size, it decides all that is drawn. */
export interface UiState extends ListState {
  /** The drill-ins that are open: a session's, then its subagent's, and so on. */
  drillIns: readonly DrillInState[];
  page?: Page;
  prompt?: PromptState;
  /** Takes the place of the key line for a moment. */
  message?: string;
}

export interface DrillInState {
  /** The session's key. */
  key: string;
  /** The name of the section that has the focus, once the user has chosen one. */
  section?: string;
  zoomed: boolean;
  find: string;
  /** By section, the id of the item that its cursor has been moved to. */
  cursors: Partial<Record<string, string>>;
  /** Read once the user reaches past the entries that the fold keeps. */
  wholeTimeline?: readonly TimelineEntry[];
}

/** Text that lies over the table or the drill-in, and scrolls. */
export interface Page {
  title: string;
  /** One element for each row, with its `key`. It is called for every frame, so a long page should keep its answer. */
  rows: (width: number, frame: Frame) => readonly ReactNode[];
  /** What `c` copies. */
  copy?: string;
  /** Set on the page of a request that can be answered. */
  request?: RequestPageState;
  scroll: number;
}

/** A line of text that is being typed in the footer. While one is open, it gets the keys first. */
export interface PromptState {
  label: string;
  text: string;
  maxLength: number;
  /** A paste keeps its line breaks. */
  keepsLines?: boolean;
  /** Enter does nothing until something has been typed. */
  needsText?: boolean;
  hints: readonly KeyHint[];
  /** Keys that do not edit, such as the arrows, go on to the key map. */
  passesKeys?: boolean;
  onChange?: (text: string) => void;
  /** Enter and Esc close the prompt, and then call these. */
  onSubmit?: (text: string) => void | Promise<void>;
  onCancel?: (text: string) => void;
}

export interface KeyHint {
  key: string;
  label: string;
  /** For a narrow terminal. A hint without one is left out there. */
  short?: string;
  /** It stands at the right edge. */
  corner?: boolean;
}

export const INITIAL_UI: UiState = { selectedAt: 0, find: '', quiet: 'auto', drillIns: [] };

export const drillInOf = (key: string): DrillInState => ({ key, zoomed: false, find: '', cursors: {} });

/** The search that applies to what is on screen. */
export const queryOf = ({ page, drillIns, find }: UiState): string => (page ? '' : (drillIns.at(-1)?.find ?? find));
