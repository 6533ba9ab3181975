import { memoised } from '../text/memo.ts';
import type { Cursor } from './detail/pane.ts';
import { filled, rule, span, type Line, type Size } from './line.ts';
import type { Page } from '../../components/ui-state.ts';
import { clamp } from './window.ts';
import { indented, layOut } from './wrap.ts';

const laidOut = memoised(layOut);

/** Text that takes the whole screen, and scrolls. */
export function drawPage(
  { title, passages, scroll }: Page,
  { columns, rows }: Size,
): { lines: Line[]; cursor: Cursor } {
  const text = laidOut(passages, columns - 2);
  const room = rows - 1;
  const last = Math.max(0, text.length - room);
  const index = clamp(scroll, 0, last);
  const note = last > 0 ? `${index + 1}-${index + room} of ${text.length}` : '';
  return {
    lines: filled([rule(columns, [span(title, 'strong')], note), ...indented(text.slice(index, index + room))], rows),
    cursor: { index, last, page: Math.max(1, room - 1) },
  };
}
