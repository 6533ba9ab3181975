import { subjectOf } from '../session/describe.ts';
import { badge, pointer } from './badge.ts';
import { isShort, type Frame } from './frame.ts';
import { activityLine } from './activity.ts';
import { faint, gap, span, spread, widthOf, type Line } from './line.ts';
import { labelLine } from './labels.ts';
import type { ListRow } from './rows.ts';
import { groupOf, GROUP_LOOKS, sinceOf } from './display-state.ts';
import { nameCell } from './table.ts';
import { excerpt, indented } from './wrap.ts';

const INDENT = 3;

/** A row for a narrow pane. Only those that need you take more than a line. */
export function card(row: ListRow, { size, clock }: Frame, nameWidth: number, selected: boolean): Line[] {
  const { state, display } = row;
  const width = size.columns - 1;
  const lead = [...pointer(selected), badge(display), gap(1)];
  const age = state.stale ? '' : clock.age(sinceOf(state));
  // Its parent's card already says what a subagent asks.
  if (groupOf(display) !== 'waiting' || row.depth > 0) {
    const words = activityLine(state, width - INDENT - nameWidth - 1 - 'now '.length);
    return [spread([...lead, ...nameCell(row, nameWidth, selected), gap(1), ...words], [faint(age)], width)];
  }
  const right = [span(display, GROUP_LOOKS.waiting.style), faint(` ${age}`)];
  const host = state.host === 'local' ? [] : [faint(` @${state.host}`)];
  const name = labelLine(row, width - INDENT - widthOf(right) - 1, selected ? 'selected' : 'strong');
  const action = state.verdict.request?.action;
  const asked =
    action?.type === 'shell' || action?.type === 'question'
      ? excerpt(subjectOf(action, undefined).replace(/\s+/g, ' '), width - INDENT, isShort(size) ? 1 : 2)
      : [activityLine(state, width - INDENT)];
  return [spread([...lead, ...name, ...host], right, width), ...indented(asked, INDENT)];
}
