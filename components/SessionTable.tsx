import { Fragment, memo, type ReactElement, type ReactNode } from 'react';
import type { Frame } from '../src/view/frame.ts';
import { joinCells, span, type RowCell } from '../src/view/line.ts';
import type { ListPlan } from '../src/view/list.ts';
import type { ListRow } from '../src/view/rows.ts';
import { headCells, rowCells } from '../src/view/table.ts';
import { Area, Rule, StyledText } from './layout.tsx';

type TableProps = { list: ListPlan; frame: Frame; height: number; withHeads: boolean };

export function SessionTable({ list, frame, height, withHeads }: TableProps): ReactElement {
  return (
    <>
      {withHeads && <SessionRow cells={headCells(list.columns)} />}
      <Area height={height}>
        <ListEntries list={list} width={frame.size.columns}>
          {(row) => <SessionRow cells={rowCells(row, list.columns, frame, row === list.selected)} />}
        </ListEntries>
      </Area>
    </>
  );
}

/** Ink visits every box in every frame, and a box for each cell of a full table made frames half as slow again. */
const SessionRow = memo(({ cells }: { cells: readonly RowCell[] }) => <StyledText line={joinCells(cells)} />);

type EntriesProps = { list: ListPlan; width: number; children: (row: ListRow) => ReactNode };

/** What the table and the cards share: the headings, and the lines that stand for sessions out of sight. */
export function ListEntries({ list, width, children: draw }: EntriesProps): ReactNode {
  return list.entries.map((entry, index) => {
    if ('row' in entry) return <Fragment key={`row ${entry.row.state.key}`}>{draw(entry.row)}</Fragment>;
    if ('heading' in entry) return <Rule key={index} width={width} title={[span(entry.heading)]} />;
    return <StyledText key={index} line={entry.line} />;
  });
}
