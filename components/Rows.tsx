import { Box, Text } from 'ink';
import { memo, type ReactElement } from 'react';

// An empty <Text> takes no room.
const Row = memo(({ text }: { text: string }) => <Text wrap="truncate">{text || ' '}</Text>);

/** One <Text> a row, each already cut to fit. scripts/ink-rows.mjs relies on that. */
export function Rows({ rows }: { rows: readonly string[] }): ReactElement {
  return (
    <Box flexDirection="column">
      {rows.map((text, index) => (
        <Row key={index} text={text} />
      ))}
    </Box>
  );
}
