import { Box } from 'ink';
import type { ReactElement } from 'react';
import { cut, faint, span } from '../src/view/line.ts';
import { hintsFor } from './keymap.ts';
import { Rule, StyledText } from './layout.tsx';
import { KeyHints, Prompt } from './Prompt.tsx';
import type { ScreenPlan } from './screen.ts';
import { queryOf } from './ui-state.ts';

export function Footer({ screen }: { screen: ScreenPlan }): ReactElement {
  const { columns } = screen.frame.size;
  const divider = screen.drillIn?.divider;
  return (
    <>
      {screen.roomy && (
        <Box>
          <Rule width={divider ?? columns} />
          {divider !== undefined && <StyledText line={[faint('┴')]} />}
          {divider !== undefined && <Rule width={columns - divider - 1} />}
        </Box>
      )}
      <LastLine screen={screen} width={columns} />
    </>
  );
}

function LastLine({ screen, width }: { screen: ScreenPlan; width: number }): ReactElement {
  const { message, prompt } = screen.ui;
  const query = queryOf(screen.ui);
  if (message) return <StyledText line={cut([span(` ${message}`, 'strong')], width)} />;
  if (prompt) return <Prompt {...prompt} isEditing={prompt.maxLength > 0} width={width} />;
  if (query) return <Prompt label="/" text={query} hints={hintsFor(screen)} width={width} />;
  return <KeyHints hints={hintsFor(screen)} width={width} />;
}
