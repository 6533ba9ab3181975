import { clean } from '../text/clean.ts';
import { fitting } from './text-width.ts';
import { cut, faint, fit, gap, span, type Line, type Style } from './line.ts';

/** Text of any length, which wraps. */
export interface Passage {
  text: string;
  style?: Style;
  /** Stands in a column to the left. */
  label?: string;
  /** Indents what wraps, so that it cannot be taken for a line of its own. */
  hangs?: boolean;
  /** Lays the text out in place of plain wrapping, as `markdownLines` does. */
  render?: (text: string, width: number) => Line[];
}

const HANG_WIDTH = 2;
export const LABEL_WIDTH = 15;
/** Below this, a label takes a line of its own. */
const MIN_WIDTH_BESIDE_LABEL = 58;

/** Every character of `text`, in lines of at most `width` cells. A line that wraps keeps its indent. */
export function wrap(text: string, width: number, { style, hangs }: Omit<Passage, 'text'> = {}): Line[] {
  return clean(text)
    .replaceAll('\t', '    ')
    .split('\n')
    .flatMap((whole) => {
      const piece = span(whole, style);
      if (piece.width <= width) return [[piece]];
      const indent = Math.min(whole.length - whole.trimStart().length, Math.floor(width / 2));
      const hang = hangs ? HANG_WIDTH : 0;
      const rows = breakUp(whole.trim(), Math.max(2, width - indent - hang));
      return rows.map((row, index) => cut([gap(index > 0 ? indent + hang : indent), span(row, style)], width));
    });
}

/** As `wrap`, for one line in several styles. */
export function wrapLine(line: Line, width: number): Line[] {
  const text = line.map(textOf).join('');
  let from = 0;
  return breakUp(text, Math.max(2, width)).map((row) => {
    const start = text.indexOf(row, from);
    from = start + row.length;
    let offset = 0;
    const pieces = line.map((piece) => {
      const part = piece.text.slice(Math.max(0, start - offset), Math.max(0, from - offset));
      offset += piece.text.length;
      return span(part, piece.style);
    });
    return cut(
      pieces.filter((piece) => piece.text !== ''),
      width,
    );
  });
}

/** Breaks at spaces where it can. */
function breakUp(text: string, width: number): string[] {
  const rows: string[] = [];
  for (let rest = text; rest !== '';) {
    const length = Math.max(1, fitting(rest, width).length);
    const space = length < rest.length ? rest.lastIndexOf(' ', length) : -1;
    // A short word before a long run of text, as in Chinese or a URL, does not get a line to itself.
    const end = space > length / 3 ? space : length;
    rows.push(rest.slice(0, end));
    rest = rest.slice(end).trimStart();
  }
  return rows;
}

export function wrapPassages(passages: readonly Passage[], width: number): Line[] {
  return passages.flatMap(({ text, label, render, ...look }) => {
    const lines = (room: number): Line[] => render?.(text, room) ?? wrap(text, room, look);
    if (label === undefined) return lines(width);
    if (width < MIN_WIDTH_BESIDE_LABEL) return [...(label ? [[faint(label)]] : []), ...lines(width)];
    return lines(width - LABEL_WIDTH).map((line, index) => labelled(index === 0 ? label : '', line));
  });
}

const labelled = (label: string, line: Line): Line => [...fit([faint(label)], LABEL_WIDTH), ...line];

/** At most `height` lines. The last says how much is hidden, since the unseen end of a command may be what matters. */
export function excerpt(text: string, width: number, height: number, style?: Style): Line[] {
  const lines = wrap(text.slice(0, (width + 1) * (height + 1)), width, { style });
  const hiddenBy = (shown: readonly Line[]): number =>
    Math.max(1, nonSpaceLength(text) - nonSpaceLength(shown.flat().map(textOf).join('')));
  if (lines.length <= height && text.length <= (width + 1) * (height + 1)) return lines;
  const shown = lines.slice(0, height);
  const last = cut([...(shown.pop() ?? []), span('…', style)], width - ` +${text.length} chars`.length);
  return [...shown, cut([...last, span(` +${hiddenBy([...shown, last.slice(0, -1)])} chars`)], width)];
}

const textOf = (piece: { text: string }): string => piece.text;

/** Wrapping moves spaces about, so only the other characters are counted. */
const nonSpaceLength = (text: string): number => text.replace(/\s+/g, '').length;

export const indented = (lines: readonly Line[], by = 1): Line[] => lines.map((line) => [gap(by), ...line]);
