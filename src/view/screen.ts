import { drawDrillIn } from './detail/drill-in.ts';
import type { Cursor, Pane } from './detail/pane.ts';
import { drawFirstRun } from './first-run.ts';
import { findLine, keyLine, noticeLine, type KeyHint } from './footer.ts';
import { isNarrow, isShort, type Frame } from './frame.ts';
import { drawHeader } from './header.ts';
import { cut, faint, filled, rule, type Line } from './line.ts';
import { drawList } from './list.ts';
import { drawPage } from './page.ts';
import { drawPreview } from './preview.ts';
import { findRow, type ListRow } from './rows.ts';
import { clamp } from './window.ts';

export type Mode = 'empty' | 'table' | 'detail' | 'page';

/** What is on the screen, and so what the keys act on. */
export interface Screen {
  mode: Mode;
  lines: Line[];
  cursor: Cursor;
  /** The session that is selected or open. */
  subject?: ListRow;
  /** In the table: the rows that the cursor moves through, and whether a quiet one is out of sight. */
  choices?: readonly ListRow[];
  hidesQuiet?: boolean;
  /** In the drill-in. */
  panes?: readonly Pane[];
  focused?: Pane;
  divider?: number;
}

const STILL: Cursor = { index: 0, last: 0, page: 1 };
const MIN_PREVIEW = 5;
const MAX_PREVIEW = 9;

/** The whole dashboard: exactly as tall as the terminal, and never wider. */
export function drawScreen(frame: Frame, hintsFor: (screen: Screen) => KeyHint[]): Screen {
  const { ui, size, rows } = frame;
  const find = ui.page ? '' : (ui.drillIns.at(-1)?.find ?? ui.find);
  const listing = rows.length > 0 && !ui.page && ui.drillIns.length === 0;
  const keyed = !listing || !isShort(size) || ui.typing || find !== '' || ui.notice !== undefined;
  const ruled = !isShort(size) && !isNarrow(size);
  const height = Math.max(1, size.rows - Number(keyed) - Number(ruled));
  const screen = drawBody(frame, height);

  const hints = hintsFor(screen);
  const last = ui.notice
    ? noticeLine(ui.notice, size.columns)
    : ui.typing || find
      ? findLine(find, ui.typing, hints, size.columns)
      : keyLine(hints, size.columns);
  const closing = screen.divider
    ? [...rule(screen.divider), faint('┴'), ...rule(size.columns - screen.divider - 1)]
    : rule(size.columns);
  const lines = [...filled(screen.lines, height), ...(ruled ? [closing] : []), last];
  return { ...screen, lines: filled(lines, size.rows).map((line) => cut(line, size.columns)) };
}

function drawBody(frame: Frame, height: number): Screen {
  const { ui, rows, size, fleet } = frame;
  const room = { columns: size.columns, rows: height };
  const detail = ui.drillIns.at(-1);
  const subject = detail && findRow(rows, detail.key)?.row;
  if (ui.page) return { mode: 'page', subject, ...drawPage(ui.page, room) };
  if (detail && subject) return { mode: 'detail', subject, ...drawDrillIn(subject, detail, frame, room) };

  const header = drawHeader(frame);
  if (rows.length > 0) return drawTable(frame, header, height - header.length);
  const looking = fleet.hosts.every(({ link }) => link === 'connecting');
  return {
    mode: 'empty',
    cursor: STILL,
    lines: [...header, ...(looking ? [] : drawFirstRun(frame, height - header.length))],
  };
}

function drawTable(frame: Frame, header: readonly Line[], height: number): Screen {
  const roomy = !isShort(frame.size) && !isNarrow(frame.size);
  const most = roomy ? height - 1 - clamp(Math.round(height * 0.37), MIN_PREVIEW, MAX_PREVIEW) : height;
  const { head, lines, choices, selected, hidesQuiet } = drawList(frame, most);
  // The preview takes what a short list leaves, but stays put while a few rows come and go.
  const listHeight = roomy ? clamp(lines.length, Math.floor(height / 2), most) : most;
  const list = filled(lines.length > 0 ? lines : [[faint(' Nothing matches.')]], listHeight);
  const preview = roomy && selected ? drawPreview(selected, frame, height - 1 - listHeight) : [];
  return {
    mode: 'table',
    lines: [...header, ...(roomy ? [head] : []), ...list, ...preview],
    cursor: { index: selected ? choices.indexOf(selected) : 0, last: choices.length - 1, page: Math.max(1, most - 2) },
    subject: selected,
    choices,
    hidesQuiet,
  };
}
