import { field } from './action.ts';
import { drawFirstRun } from './first-run.ts';
import { hasRemote, type Frame } from './frame.ts';
import { counts } from './header.ts';
import { limitsLine } from './limits.ts';
import { cut, faint, gap, type Line } from './line.ts';
import { family } from './rows.ts';
import { columnsFor, LEAD_WIDTH, tableHead, tableRow } from './table.ts';
import { indented, layOut } from './wrap.ts';

const MIN_ID_LENGTH = 8;
const MAX_ID_LENGTH = 18;

/** The table as a document: every row, each with enough of its id for `fleetwatch show`. */
export function printTable(frame: Omit<Frame, 'ui'>): Line[] {
  const { fleet, size, clock, summaryOf } = frame;
  const width = size.columns;
  const limits = limitsLine(fleet.sessions, clock, true);
  const header = [counts(frame, width < 80 ? 'glyphs' : 'words'), ...(limits.length > 0 ? indented([limits]) : [])];
  const rows = frame.rows.flatMap(family);
  if (rows.length === 0) return [...header, ...drawFirstRun(frame, Infinity)].map((line) => cut(line, width));

  const idWidth = width < 80 ? 0 : tellingLength(rows.map(({ state }) => state.id));
  const idCell = (text: string): Line => (idWidth > 0 ? [gap(1), faint(text.slice(0, idWidth).padEnd(idWidth))] : []);
  const columns = columnsFor(rows, width - idWidth - 1, hasRemote(fleet));
  const body = rows.flatMap((row) => [
    [...idCell(row.state.id), ...tableRow(row, columns, clock, false)],
    ...indented(layOut(field('Summary', summaryOf(row.state)), width - LEAD_WIDTH), LEAD_WIDTH),
  ]);
  return [...header, [...idCell('ID'), ...tableHead(columns)], ...body].map((line) => cut(line, width));
}

function tellingLength(ids: readonly string[]): number {
  const distinct = (length: number): number => new Set(ids.map((id) => id.slice(0, length))).size;
  const wanted = distinct(MAX_ID_LENGTH);
  let length = MIN_ID_LENGTH;
  while (distinct(length) < wanted) length++;
  return length;
}
