import chalk from 'chalk';
import { Box, renderToString } from 'ink';
import { factLines } from '../src/view/facts.ts';
import type { Frame } from '../src/view/frame.ts';
import { span } from '../src/view/line.ts';
import type { ListRow } from '../src/view/rows.ts';
import { SessionTitle } from './DrillIn.tsx';
import { Lines, Padded, Rule } from './layout.tsx';
import { sectionsOf } from './sections/index.ts';
import { drawBlocks, UNLIMITED_WIDTH } from './sections/Section.tsx';

/** The drill-in as a document, for `fleetwatch show`: every section in full, one after another. */
export function printSession(
  row: ListRow,
  frame: Frame,
  { colour, wraps }: { colour: boolean; wraps: boolean },
): string {
  const { columns } = frame.size;
  const [width, textWidth] = [columns - 2, wraps ? columns - 2 : UNLIMITED_WIDTH];
  const sections = sectionsOf({ row, frame, width: textWidth, find: '', facts: [] });
  chalk.level = colour ? 1 : 0;
  const document = (
    <Box flexDirection="column">
      <SessionTitle row={row} frame={frame} width={columns} />
      <Padded>
        <Lines lines={factLines(row.state, frame.clock, width)} />
      </Padded>
      {sections.map(({ name, title, note, head, items, feet }) => (
        <Box key={name} flexDirection="column" marginTop={1}>
          <Rule width={columns} title={[span(title, 'strong')]} note={note} />
          <Box flexDirection="column" marginLeft={1} width={textWidth}>
            {drawBlocks([...(head ? [head] : []), ...items, ...(feet?.(0, width) ?? [])], width)}
          </Box>
        </Box>
      ))}
    </Box>
  );
  return `${renderToString(document, { columns })}\n`;
}
