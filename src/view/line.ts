import { clean } from '../text/clean.ts';
import { fitting, isSimple } from './text-width.ts';

export type Style =
  'plain' | 'faint' | 'strong' | 'selected' | 'emphasis' | 'code' | 'urgent' | 'bad' | 'warning' | 'good' | 'busy';

export interface Span {
  readonly text: string;
  readonly style: Style;
  /** In terminal cells. */
  readonly width: number;
}

/** One row of the screen, or a piece of one. */
export type Line = readonly Span[];

export interface Size {
  columns: number;
  rows: number;
}

/** All text reaches the screen through this, so it is the one place where control characters are removed. */
export function span(raw: string, style: Style = 'plain'): Span {
  if (isSimple(raw)) return { text: raw, style, width: raw.length };
  const text = clean(raw).replace(/[\t\n]/g, ' ');
  return { text, style, width: fitting(text).width };
}

export const faint = (text: string): Span => span(text, 'faint');

export function gap(cells: number): Span {
  const width = Math.max(0, cells);
  return { text: ' '.repeat(width), style: 'plain', width };
}

export const widthOf = (line: Line): number => line.reduce((sum, piece) => sum + piece.width, 0);

/** At most `width` cells, ending in an ellipsis if anything was lost. */
export function cut(line: Line, width: number): Line {
  if (widthOf(line) <= width) return line;
  const kept: Span[] = [];
  let room = width - 1;
  for (const piece of line) {
    if (room < 0) break;
    kept.push(...(piece.width <= room ? [piece] : [prefix(piece, room), span('…', piece.style)]));
    room -= piece.width;
  }
  return kept;
}

/** The end of `text` in at most `width` cells, after an ellipsis if anything was lost. */
export function endOf(text: string, width: number): Span {
  const whole = span(text.slice(-4 * Math.max(1, width)));
  if (whole.width <= Math.max(0, width)) return whole;
  // A wide character may straddle the cut, so one cell more than needed is dropped.
  return span(`…${whole.text.slice(fitting(whole.text, whole.width - width + 2).length)}`);
}

function prefix({ text, style }: Span, cells: number): Span {
  const { length, width } = fitting(text, cells);
  return { text: text.slice(0, length), style, width };
}

/** Exactly `width` cells. */
export function fit(line: Line, width: number): Line {
  const kept = cut(line, width);
  return [...kept, gap(width - widthOf(kept))];
}

export const fitRight = (line: Line, width: number): Line => [gap(width - widthOf(line)), ...cut(line, width)];

/** One column of a row. */
export interface RowCell {
  line: Line;
  width: number;
  /** Empty cells before it. */
  gap?: number;
  alignRight?: true;
}

export const joinCells = (cells: readonly RowCell[]): Line =>
  cells.flatMap((cell) => [gap(cell.gap ?? 0), ...(cell.alignRight ? fitRight : fit)(cell.line, cell.width)]);

export function joined(parts: readonly Line[], separator: Span): Line {
  const line: Span[] = [];
  for (const part of parts) {
    if (line.length > 0 && part.length > 0) line.push(separator);
    line.push(...part);
  }
  return line;
}

/** The first choice that fits, else the last. */
export function firstFitting(choices: readonly Line[], width: number): Line {
  return choices.find((choice) => widthOf(choice) <= width) ?? choices.at(-1) ?? [];
}
