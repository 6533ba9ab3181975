// Keys need to know what is in sight and how far a page is, so each frame is planned here before Ink draws it.
import type { ReactNode } from 'react';
import { withWholeTimeline } from '../src/session/whole-timeline.ts';
import { memoised } from '../src/text/memo.ts';
import { isNarrow, isShort, type Frame } from '../src/view/frame.ts';
import type { Line } from '../src/view/line.ts';
import { planList, type ListPlan } from '../src/view/list.ts';
import { answerableLines } from '../src/view/request.ts';
import { findRow, type ListRow } from '../src/view/rows.ts';
import { clamp, type ListCursor } from '../src/view/window.ts';
import { planDrillIn, type DrillInPlan } from './DrillIn.tsx';
import { planHeader, type HeaderPlan } from './Header.tsx';
import { queryOf, type UiState } from './ui-state.ts';

export type Mode = 'empty' | 'table' | 'drill-in' | 'page';

interface BodyPlan {
  mode: Mode;
  cursor: ListCursor;
  /** The session that is selected or open. */
  subject?: ListRow;
  header?: HeaderPlan;
  list?: ListPlan & { height: number };
  hasPreview?: boolean;
  /** The subject's request, if it can be answered and the preview has room for all of it. */
  previewedRequest?: Line[];
  drillIn?: DrillInPlan;
  pageRows?: readonly ReactNode[];
}

/** What is on the screen, and so what the keys act on. */
export interface ScreenPlan extends BodyPlan {
  frame: Frame;
  ui: UiState;
  /** The rows above the footer. */
  height: number;
  /** There is room for the column heads, the preview and the rule above the key line. */
  roomy: boolean;
}

const MIN_PREVIEW_ROWS = 5;
const MAX_PREVIEW_ROWS = 9;

const cachedWhole = memoised(withWholeTimeline);

export function planScreen(frame: Frame, ui: UiState): ScreenPlan {
  const { size, rows } = frame;
  const roomy = !isShort(size) && !isNarrow(size);
  const onlyListing = rows.length > 0 && !(ui.page || ui.drillIns[0] || ui.prompt || ui.message || queryOf(ui));
  const height = Math.max(1, size.rows - (isShort(size) && onlyListing ? 0 : 1) - Number(roomy));
  return { frame, ui, height, roomy, ...planBody(frame, ui, height, roomy) };
}

function planBody(frame: Frame, ui: UiState, height: number, roomy: boolean): BodyPlan {
  const opened = ui.drillIns.at(-1);
  const row = opened && findRow(frame.rows, opened.key)?.row;
  const subject = row && opened.wholeTimeline ? { ...row, state: cachedWhole(row.state, opened.wholeTimeline) } : row;
  if (ui.page) {
    const pageRows = ui.page.rows(frame.size.columns - 2, frame);
    const last = Math.max(0, pageRows.length - (height - 1));
    const cursor = { index: clamp(ui.page.scroll, 0, last), last, page: Math.max(1, height - 2) };
    return { mode: 'page', subject, pageRows, cursor };
  }
  if (opened && subject) {
    const drillIn = planDrillIn(subject, opened, frame, height);
    return { mode: 'drill-in', subject, drillIn, cursor: drillIn.focused.cursor };
  }

  const header = planHeader(frame);
  if (frame.rows.length === 0) return { mode: 'empty', header, cursor: { index: 0, last: 0, page: 1 } };
  const room = height - header.height;
  const most = roomy ? room - 1 - clamp(Math.round(room * 0.37), MIN_PREVIEW_ROWS, MAX_PREVIEW_ROWS) : room;
  const list = planList(frame, ui, most);
  // The preview takes what a short list leaves, but no more than half, so that it stays put as a few rows come and go.
  const listHeight = roomy ? clamp(list.usedRows, Math.floor(room / 2), most) : most;
  // The first look is on screen only for a moment, and the preview's Markdown parser is slow to load.
  const hasPreview = roomy && frame.fleet.hosts.some(({ link }) => link !== 'connecting');
  const request =
    hasPreview && list.selected ? answerableLines(list.selected.state, frame.size.columns - 2) : undefined;
  // The column heads and the preview's rule take a row each.
  const previewedRequest = request && request.length <= room - listHeight - 2 ? request : undefined;
  return {
    mode: 'table',
    header,
    hasPreview,
    previewedRequest,
    list: { ...list, height: listHeight },
    subject: list.selected,
    cursor: list.cursor,
  };
}
