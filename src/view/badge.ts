import { span, type Line, type Span } from './line.ts';
import { groupOf, LOOKS, type Standing } from './standing.ts';

/** The standing's glyph, and any words after it, in its colour. */
export function badge(standing: Standing, words = ''): Span {
  const { glyph, style } = LOOKS[groupOf(standing)];
  return span(`${standing === 'done' ? '·' : glyph}${words && ` ${words}`}`, style);
}

export const pointer = (selected: boolean): Line => [span(selected ? '›' : ' ', 'strong')];
