import { span, type Line, type Span } from './line.ts';
import { groupOf, GROUP_LOOKS, type DisplayState } from './display-state.ts';

/** The display's glyph, and any words after it, in its colour. */
export function badge(display: DisplayState, words = ''): Span {
  const { glyph, style } = GROUP_LOOKS[groupOf(display)];
  return span(`${display === 'done' ? '·' : glyph}${words && ` ${words}`}`, style);
}

export const pointer = (selected: boolean): Line => [span(selected ? '›' : ' ', 'strong')];
