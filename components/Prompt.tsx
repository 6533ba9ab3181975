import { Box } from 'ink';
import type { ReactElement } from 'react';
import { cut, endOf, faint, gap, joined, span, widthOf, type Line } from '../src/view/line.ts';
import { Spread, StyledText } from './layout.tsx';
import type { KeyHint, PromptState } from './ui-state.ts';

const MIN_WIDTH_FOR_ALL_HINTS = 60;

type PromptProps = Pick<PromptState, 'label' | 'text' | 'hints'> & { isEditing?: boolean; width: number };

/** Typed text, with its end in sight however long it grows. Up to a third of the line is kept for the hints. */
export function Prompt({ label, text, hints, isEditing, width }: PromptProps): ReactElement {
  const lead = span(` ${label} `, 'strong');
  const room = width - lead.width - 1 - Math.min(widthOfHints(hints, 'label') + 2, Math.floor(width / 3));
  const line = cut([lead, endOf(text, room), span(isEditing ? '▌' : '')], width);
  return (
    <Box>
      <Box width={widthOf(line) + 2} flexShrink={0}>
        <StyledText line={line} />
      </Box>
      <KeyHints hints={hints} width={width - widthOf(line) - 2} />
    </Box>
  );
}

/** All the hints in their long words, or else as many as fit in their short ones. */
export function KeyHints({ hints, width }: { hints: readonly KeyHint[]; width: number }): ReactElement {
  const fitsLong = widthOfHints(hints, 'label') <= width;
  return (
    <Box marginLeft={1}>
      <Spread {...(fitsLong ? sides(hints, 'label') : sides(thoseThatFit(hints, width), 'short'))} width={width - 2} />
    </Box>
  );
}

/** The corner is served first, then the hints that have short words, then the rest. */
function thoseThatFit(hints: readonly KeyHint[], width: number): KeyHint[] {
  const wanted = hints.filter(({ short }) => short !== undefined || width >= MIN_WIDTH_FOR_ALL_HINTS);
  const rank = ({ corner, short }: KeyHint): number => (corner ? 0 : short === undefined ? 2 : 1);
  const kept: KeyHint[] = [];
  for (const hint of wanted.toSorted((a, b) => rank(a) - rank(b)))
    if (widthOfHints([...kept, hint], 'short') <= width) kept.push(hint);
  return hints.filter((hint) => kept.includes(hint));
}

/** With the margins, and the gap between the two sides. */
function widthOfHints(hints: readonly KeyHint[], words: 'label' | 'short'): number {
  const { left, right } = sides(hints, words);
  return widthOf(left) + widthOf(right) + 4;
}

function sides(hints: readonly KeyHint[], words: 'label' | 'short'): { left: Line; right: Line } {
  const phrase = (hint: KeyHint): Line => [span(hint.key, 'strong'), faint(` ${hint[words] ?? hint.label}`)];
  const side = (inCorner: boolean): Line =>
    joined(hints.filter(({ corner = false }) => corner === inCorner).map(phrase), gap(words === 'label' ? 3 : 2));
  return { left: side(false), right: side(true) };
}
