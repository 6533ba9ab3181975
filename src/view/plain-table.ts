import { field } from './action.ts';
import { firstRunLines } from './first-run.ts';
import type { Frame } from './frame.ts';
import { countsLine, limitsLine } from './overview.ts';
import { cut, faint, gap, joinCells, span, type Line, type RowCell } from './line.ts';
import { family } from './rows.ts';
import { columnsFor, LEAD_WIDTH, headCells, rowCells } from './table.ts';
import { indented, wrapPassages } from './wrap.ts';

const MIN_ID_LENGTH = 8;
const MAX_ID_LENGTH = 18;

/** The table as a document: every row, each with enough of its id for `fleetwatch show`. */
export function printTable(frame: Frame): Line[] {
  const { fleet, size, clock, summaryOf } = frame;
  const width = size.columns;
  const limits = limitsLine(fleet.sessions, clock, 'long');
  const header = [countsLine(frame, width < 80 ? 'glyphs' : 'words'), ...(limits.length > 0 ? indented([limits]) : [])];
  const rows = frame.rows.flatMap(family);
  if (rows.length === 0) return [...header, ...firstRunLines(frame, Infinity)].map((line) => cut(line, width));

  const idWidth = width < 80 ? 0 : uniquePrefixLength(rows.map(({ state }) => state.id));
  const idCell = (text: string): Line => (idWidth > 0 ? [gap(1), faint(text.slice(0, idWidth).padEnd(idWidth))] : []);
  const columns = columnsFor(rows, width - idWidth - 1, frame);
  const body = rows.flatMap((row) => [
    [...idCell(row.state.id), ...plainRow(rowCells(row, columns, frame, false))],
    ...indented(wrapPassages(field('Summary', summaryOf(row.state)), width - LEAD_WIDTH), LEAD_WIDTH),
  ]);
  return [...header, [...idCell('ID'), ...plainRow(headCells(columns))], ...body].map((line) => cut(line, width));
}

/** A document has no selection, so one of the two cells kept for its pointer is dropped. */
function plainRow(cells: readonly RowCell[]): Line {
  const [, pointer = gap(1), ...rest] = joinCells(cells);
  return [span(pointer.text.slice(1), pointer.style), ...rest];
}

function uniquePrefixLength(ids: readonly string[]): number {
  const distinct = (length: number): number => new Set(ids.map((id) => id.slice(0, length))).size;
  const wanted = distinct(MAX_ID_LENGTH);
  let length = MIN_ID_LENGTH;
  while (distinct(length) < wanted) length++;
  return length;
}
