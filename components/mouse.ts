import { entryHeight } from '../src/view/list.ts';
import { move } from './navigate.ts';
import { heightOf, type SectionPlan } from './sections/Section.tsx';
import type { DashboardStore } from './store.ts';

/** xterm's SGR report of a press: the button, then the column and the row, each from 1. */
// oxlint-disable-next-line no-control-regex
const PRESS = /\x1b\[<(\d+);(\d+);(\d+)M/g;
const [LEFT_BUTTON, WHEEL_UP, WHEEL_DOWN] = [0, 64, 65];
const TEXT_ROWS_PER_NOTCH = 3;

/** A click selects, and the wheel moves. Neither opens nor answers anything, so a stray one does no harm. */
export function onMouseInput(store: DashboardStore, input: string): void {
  for (const report of input.matchAll(PRESS)) {
    const [button, column = 1, row = 1] = report.slice(1).map(Number);
    // A prompt is about the session that was selected when it opened.
    if (store.ui.prompt && !store.ui.prompt.passesKeys) return;
    store.holdRows();
    store.answering.exposure.noteHidden(false, store.services.now());
    const showError = (error: Error): void => store.showMessage(error.message);
    if (button === LEFT_BUTTON) click(store, column - 1, row - 1).catch(showError);
    if (button === WHEEL_UP || button === WHEEL_DOWN)
      scroll(store, column - 1, row - 1, button === WHEEL_UP ? -1 : 1).catch(showError);
  }
}

async function scroll(store: DashboardStore, x: number, y: number, by: number): Promise<void> {
  const under = sectionAt(store, x, y)?.plan;
  if (under && !under.hasFocus) store.updateDrillIn({ section: under.section.name });
  const isText = store.screen.mode === 'page' || store.screen.drillIn?.focused.section.scrolls;
  await move(store, isText ? by * TEXT_ROWS_PER_NOTCH : by);
}

async function click(store: DashboardStore, x: number, y: number): Promise<void> {
  const { list, header, roomy, frame, cursor } = store.screen;
  if (list) {
    const top = (header?.height ?? 0) + Number(roomy);
    const entry = thingAt(list.entries, y - top, (each) => entryHeight(each, frame.size))?.thing;
    if (entry && 'row' in entry) await move(store, list.choices.indexOf(entry.row) - cursor.index);
  }
  const under = sectionAt(store, x, y);
  if (!under) return;
  const { section, head, first, end, cursor: before } = under.plan;
  store.updateDrillIn({ section: section.name });
  const item = thingAt(section.items.slice(first, end), under.offset - 1 - heightOf(head), ({ height = 1 }) => height);
  if (item && !section.scrolls) await move(store, section.items.indexOf(item.thing) - before.index);
}

function sectionAt(
  { screen: { drillIn } }: DashboardStore,
  x: number,
  y: number,
): { plan: SectionPlan; offset: number } | undefined {
  if (!drillIn) return undefined;
  const { facts, wide, left, right, divider = 0 } = drillIn;
  const found = thingAt([...wide, ...(x < divider ? left : right)], y - 1 - facts.length, ({ height }) => height);
  return found && { plan: found.thing, offset: found.offset };
}

/** Which of a stack of things covers this row, and how far down it the row is. */
function thingAt<Thing>(
  stack: readonly Thing[],
  row: number,
  height: (thing: Thing) => number,
): { thing: Thing; offset: number } | undefined {
  let offset = row;
  for (const thing of stack) {
    if (offset >= 0 && offset < height(thing)) return { thing, offset };
    offset -= height(thing);
  }
  return undefined;
}
