import { clean } from '../text/clean.ts';
import { fitting, isSimple } from './text-width.ts';

export type Style = 'plain' | 'faint' | 'strong' | 'selected' | 'urgent' | 'bad' | 'good' | 'busy';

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

/** The only way onto the screen for any text, so the one place where it is made safe. */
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
    kept.push(...(piece.width <= room ? [piece] : [opening(piece, room), span('…', piece.style)]));
    room -= piece.width;
  }
  return kept;
}

function opening({ text, style }: Span, cells: number): Span {
  const { length, width } = fitting(text, cells);
  return { text: text.slice(0, length), style, width };
}

/** Exactly `width` cells. */
export function fit(line: Line, width: number): Line {
  const kept = cut(line, width);
  return [...kept, gap(width - widthOf(kept))];
}

export const fitRight = (line: Line, width: number): Line => [gap(width - widthOf(line)), ...cut(line, width)];

/** `right` against the right edge, and as much of `left` as fits before it. */
export function spread(left: Line, right: Line, width: number): Line {
  const rightWidth = widthOf(right);
  if (rightWidth === 0 || rightWidth >= width) return cut(left, width);
  return [...fit(left, width - rightWidth - 1), gap(1), ...right];
}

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

/** A horizontal rule, with a title at its left and, where there is room, a note at its right. */
export function rule(width: number, title: Line = [], note = ''): Line {
  const left = title.length > 0 ? [faint('─ '), ...cut(title, width - 4), gap(1)] : [];
  const noted = note ? [faint(` ${note} ─`)] : [];
  const right = widthOf(left) + widthOf(noted) < width ? noted : [];
  return [...left, faint('─'.repeat(Math.max(0, width - widthOf(left) - widthOf(right)))), ...right];
}

/** Exactly `height` lines. */
export function filled(lines: readonly Line[], height: number): Line[] {
  return Array.from({ length: Math.max(0, height) }, (_, index) => lines[index] ?? []);
}
