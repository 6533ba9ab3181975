// The pieces that every screen is built from. Ink places them. Text arrives as `Line`s, already made safe by `span()`.
import chalk from 'chalk';
import { Box, Text } from 'ink';
import { memo, type ReactElement, type ReactNode } from 'react';
import { cut, faint, gap, widthOf, type RowCell, type Line } from '../src/view/line.ts';
import { paint } from '../src/view/paint.ts';

// A frame's cost follows the number of boxes that React renders again, so these are memoised on painted strings.
/** Like Ink's borders, text is coloured only if chalk's level allows. */
const painted = (line: Line): string => paint(line, chalk.level > 0);

// An empty <Text> would take no row.
const Painted = memo(({ text }: { text: string }) => <Text wrap="truncate">{text || ' '}</Text>);

export const StyledText = ({ line }: { line: Line }): ReactElement => <Painted text={painted(line)} />;

export const Lines = memo(({ lines }: { lines: readonly Line[] }) =>
  lines.map((line, row) => <StyledText key={row} line={line} />),
);

/** Columns of fixed widths. They are cut here because Ink's own truncation takes a millisecond a line. */
export const Cells = memo(({ cells }: { cells: readonly RowCell[] }) => (
  <Box height={1} flexShrink={0}>
    {cells.map(({ line, width, gap, alignRight }, column) => (
      <Box key={column} width={width} marginLeft={gap} flexShrink={0} justifyContent={alignRight && 'flex-end'}>
        {widthOf(line) > 0 && <StyledText line={cut(line, width)} />}
      </Box>
    ))}
  </Box>
));

/** `right` against the right edge, and as much of `left` as fits before it. */
export function Spread({ left, right, width }: { left: Line; right: Line; width: number }): ReactElement {
  const rightWidth = widthOf(right);
  if (rightWidth === 0 || rightWidth >= width) return <StyledText line={cut(left, width)} />;
  return <Ends left={painted(cut(left, width - rightWidth - 1))} right={painted(right)} width={width} />;
}

/** A horizontal rule, with a title at its left and, where there is room, a note at its right. */
export function Rule({ width, title = [], note }: { width: number; title?: Line; note?: string }): ReactElement {
  const left = title.length > 0 ? [faint('─ '), ...cut(title, width - 4), gap(1)] : [];
  const right = note ? [faint(` ${note} ─`)] : [];
  return (
    <Ends left={painted(left)} right={widthOf([...left, ...right]) < width ? painted(right) : ''} width={width} ruled />
  );
}

const TOP_BORDER = { borderStyle: 'single', borderBottom: false, borderLeft: false, borderRight: false } as const;

const Ends = memo(({ left, right, width, ruled }: { left: string; right: string; width: number; ruled?: true }) => (
  <Box width={width} height={1} flexShrink={0} justifyContent="space-between">
    <Text wrap="truncate">{left}</Text>
    {ruled && <Box {...TOP_BORDER} borderDimColor flexGrow={1} />}
    <Text wrap="truncate">{right}</Text>
  </Box>
));

/** Exactly `height` rows. The inner box keeps its own height, or Ink would squeeze extra rows on top of each other. */
export const Area = ({ height, children }: { height: number; children: ReactNode }): ReactElement => (
  <Box height={height} flexShrink={0} flexDirection="column" overflowY="hidden">
    <Box flexShrink={0} flexDirection="column">
      {children}
    </Box>
  </Box>
);

/** Rows with a margin of one cell at each side. */
export const Padded = ({ children }: { children: ReactNode }): ReactElement => (
  <Box flexShrink={0} flexDirection="column" paddingX={1}>
    {children}
  </Box>
);
