import { subjectOf } from '../session/describe.ts';
import { badge, pointer } from './badge.ts';
import { isShort, type Frame } from './frame.ts';
import { gist } from './gist.ts';
import { faint, gap, span, spread, widthOf, type Line } from './line.ts';
import { nameLine } from './names.ts';
import type { Row } from './rows.ts';
import { groupOf, LOOKS, sinceOf } from './standing.ts';
import { nameCell } from './table.ts';
import { excerpt, indented } from './wrap.ts';

const INDENT = 3;

/** A row for a narrow pane. Only those that need you take more than a line. */
export function card(row: Row, { size, clock }: Frame, nameWidth: number, selected: boolean): Line[] {
  const { state, standing } = row;
  const width = size.columns - 1;
  const lead = [...pointer(selected), badge(standing), gap(1)];
  const age = state.stale ? '' : clock.age(sinceOf(state));
  // Its parent's card already says what a subagent asks.
  if (groupOf(standing) !== 'waiting' || row.depth > 0) {
    const words = gist(state, width - INDENT - nameWidth - 1 - 'now '.length);
    return [spread([...lead, ...nameCell(row, nameWidth, selected), gap(1), ...words], [faint(age)], width)];
  }
  const right = [span(standing, LOOKS.waiting.style), faint(` ${age}`)];
  const host = state.host === 'local' ? [] : [faint(` @${state.host}`)];
  const name = nameLine(row, width - INDENT - widthOf(right) - 1, selected ? 'selected' : 'strong');
  const action = state.verdict.request?.action;
  const asked =
    action?.type === 'shell' || action?.type === 'question'
      ? excerpt(subjectOf(action, undefined).replace(/\s+/g, ' '), width - INDENT, isShort(size) ? 1 : 2)
      : [gist(state, width - INDENT)];
  return [spread([...lead, ...name, ...host], right, width), ...indented(asked, INDENT)];
}
