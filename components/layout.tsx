// The pieces that every screen is built from. Ink places them. Text arrives as `Line`s, already made safe by `span()`.
import chalk from 'chalk';
import { Box, Text } from 'ink';
import { memo, type ReactElement, type ReactNode } from 'react';
import { cut, faint, widthOf, type RowCell, type Line } from '../src/view/line.ts';
import { paint } from '../src/view/paint.ts';

// An empty <Text> would take no row.
const Painted = memo(({ text }: { text: string }) => <Text wrap="truncate">{text || ' '}</Text>);

/** One row of text. Like Ink's borders, it is coloured only if chalk's level allows. */
export const StyledText = ({ line }: { line: Line }): ReactElement => <Painted text={paint(line, chalk.level > 0)} />;

export const Lines = memo(({ lines }: { lines: readonly Line[] }) =>
  lines.map((line, row) => <StyledText key={row} line={line} />),
);

/** Columns of fixed widths. They are cut here because Ink's own truncation takes a millisecond a line. */
export const Cells = memo(({ cells }: { cells: readonly Cell[] }) => (
  <Box flexShrink={0}>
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
  return (
    <Box width={width} flexShrink={0} justifyContent="space-between">
      <StyledText line={cut(left, width - rightWidth - 1)} />
      <StyledText line={right} />
    </Box>
  );
}

const TOP_BORDER = { borderStyle: 'single', borderBottom: false, borderLeft: false, borderRight: false } as const;

/** A horizontal rule, with a title at its left and, where there is room, a note at its right. */
export function Rule({ width, title = [], note }: { width: number; title?: Line; note?: string }): ReactElement {
  const left = title.length > 0 ? [faint('─ '), ...cut(title, width - 4)] : [];
  const right = [faint(` ${note} ─`)];
  return (
    <Box width={width} height={1} flexShrink={0}>
      {left.length > 0 && <StyledText line={left} />}
      <Box {...TOP_BORDER} borderDimColor flexGrow={1} marginLeft={Math.min(1, left.length)} />
      {note && widthOf([...left, ...right]) + 1 < width ? <StyledText line={right} /> : null}
    </Box>
  );
}

/** With `keepsEnd`, too much content loses its top, not its bottom. */
type AreaProps = { height: number; keepsEnd?: boolean; children: ReactNode };

/** Exactly `height` rows. The inner box keeps its own height, or Ink would squeeze extra rows on top of each other. */
export const Area = ({ height, keepsEnd, children }: AreaProps): ReactElement => (
  <Box height={height} flexShrink={0} flexDirection={keepsEnd ? 'column-reverse' : 'column'} overflowY="hidden">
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
