import { Box } from 'ink';
import type { ReactElement } from 'react';
import { cut, span, widthOf } from '../src/view/line.ts';
import { KeyHints } from './KeyHints.tsx';
import { StyledText } from './layout.tsx';
import type { PromptState } from './ui-state.ts';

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
