import { Box } from 'ink';
import type { ReactElement } from 'react';
import { rowActivity } from '../src/view/activity.ts';
import { badge, GROUP_LOOKS, pointer } from '../src/view/display-state.ts';
import type { Frame } from '../src/view/frame.ts';
import { rowNote } from '../src/view/history/match.ts';
import { labelLine } from '../src/view/labels.ts';
import { fit, gap, span, widthOf } from '../src/view/line.ts';
import { CARD_INDENT, cardRequest, type ListPlan } from '../src/view/list.ts';
import type { ListRow } from '../src/view/rows.ts';
import { labelCell } from '../src/view/table.ts';
import { clamp } from '../src/view/window.ts';
import { Lines, Spread } from './layout.tsx';
import { ListEntries } from './SessionTable.tsx';

const MIN_LABEL_WIDTH = 9;

/** The list in a narrow terminal. Only the sessions that need you take more than a line. */
export function SessionCards({ list, frame }: { list: ListPlan; frame: Frame }): ReactElement {
  const { columns } = frame.size;
  const labelWidth = clamp(list.columns.name, MIN_LABEL_WIDTH, Math.floor(columns / 3));
  return (
    <ListEntries list={list} width={columns}>
      {(row) => <Card row={row} frame={frame} labelWidth={labelWidth} selected={row === list.selected} />}
    </ListEntries>
  );
}

type CardProps = { row: ListRow; frame: Frame; labelWidth: number; selected: boolean };

function Card({ row, frame: { size, clock }, labelWidth, selected }: CardProps): ReactElement {
  const { state, display, attention } = row;
  const width = size.columns - 1;
  const lead = [...pointer(selected), badge(display, '', attention), gap(1)];
  const age = state.stale ? '' : clock.age(row.since);
  const request = cardRequest(row, size);
  if (request.length === 0) {
    const room = width - CARD_INDENT - labelWidth - ' now '.length;
    const activity = rowNote(row, room) ?? rowActivity(row, room);
    const left = [...lead, ...fit(labelCell(row, labelWidth, selected), labelWidth), gap(1), ...activity];
    return <Spread left={left} right={[span(age)]} width={width} />;
  }
  const right = [span(display, GROUP_LOOKS[attention].style), span(` ${age}`)];
  const label = labelLine(row, width - CARD_INDENT - widthOf(right) - 1, selected ? 'selected' : 'strong');
  const host = state.host === 'local' ? [] : [span(` @${state.host}`)];
  return (
    <>
      <Spread left={[...lead, ...label, ...host]} right={right} width={width} />
      <Box flexDirection="column" marginLeft={CARD_INDENT}>
        <Lines lines={request} />
      </Box>
    </>
  );
}
