import { Box } from 'ink';
import type { ReactElement } from 'react';
import { cut, faint, gap, joined, span, widthOf, type Line } from '../src/view/line.ts';
import { Spread, StyledText } from './layout.tsx';
import type { KeyHint, PromptState } from './ui-state.ts';

type PromptProps = Pick<PromptState, 'label' | 'text' | 'hints'> & { isEditing?: boolean; width: number };

/** Typed text, with its end in sight however long it grows. */
export function Prompt({ label, text, hints, isEditing, width }: PromptProps): ReactElement {
  const room = Math.floor(width / 2);
  const end = text.length > room ? `…${text.slice(-room)}` : text;
  const line = cut([span(` ${label} `, 'strong'), span(end), span(isEditing ? '▌' : '')], width);
  return (
    <Box>
      <Box width={widthOf(line) + 2} flexShrink={0}>
        <StyledText line={line} />
      </Box>
      <KeyHints hints={hints} width={width - widthOf(line) - 2} />
    </Box>
  );
}

/** As many hints as fit, in their long words if possible. The last before the corner are dropped first. */
export function KeyHints({ hints, width }: { hints: readonly KeyHint[]; width: number }): ReactElement {
  const essential = hints.filter(({ short }) => short !== undefined);
  const fewer = essential.map((_, dropped) =>
    essential.filter(({ corner }, at) => corner || at < essential.length - dropped),
  );
  let fitting = sides(hints, 'label');
  for (const some of [hints, ...fewer, []]) {
    if (widthOf(fitting.left) + widthOf(fitting.right) + 4 > width) fitting = sides(some, 'short');
  }
  return (
    <Box marginLeft={1}>
      <Spread {...fitting} width={width - 2} />
    </Box>
  );
}

function sides(hints: readonly KeyHint[], words: 'label' | 'short'): { left: Line; right: Line } {
  const phrase = (hint: KeyHint): Line => [span(hint.key, 'strong'), faint(` ${hint[words] ?? hint.label}`)];
  const side = (inCorner: boolean): Line =>
    joined(hints.filter(({ corner = false }) => corner === inCorner).map(phrase), gap(words === 'label' ? 3 : 2));
  return { left: side(false), right: side(true) };
}
