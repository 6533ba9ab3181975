import { faint, filled, fit, type Line, type Size } from '../line.ts';
import type { DrillInState, Section } from '../../../components/ui-state.ts';
import { divideRoom } from '../window.ts';
import { drawPane, wantedHeight, type Cursor, type Pane } from './pane.ts';

export interface Tiling {
  lines: Line[];
  focused: Pane;
  cursor: Cursor;
  /** The column at which two stacks meet, if there are two. */
  divider?: number;
}

const TWO_COLUMNS = 100;
const ON_THE_RIGHT: readonly Section[] = ['hotspots', 'changes'];
/** Any less for each pane, and the focused one takes the whole screen. */
const MIN_HEIGHT = 2.5;

/** The first pane across the top, and the others stacked below it, in two columns where there is room. */
export function tile(
  [top, ...others]: readonly [Pane, ...Pane[]],
  detail: DrillInState,
  { columns, rows }: Size,
): Tiling {
  const wants = (panes: readonly Pane[], width: number): number[] =>
    panes.map((pane) => wantedHeight(pane, detail.cursors[pane.section], width));
  const [topWants = 0] = wants([top], columns);
  const timeline = others.find(({ section }) => section === 'timeline');
  const usual = topWants > rows / 2 ? top : (timeline ?? top);
  const focused = [top, ...others].find(({ section }) => section === detail.section) ?? usual;
  let cursor: Cursor = { index: 0, last: 0, page: 1 };

  function stack(panes: readonly Pane[], width: number, height: number): Line[][] {
    const favoured = [top, ...new Set([focused, timeline])].map((pane) => panes.findIndex((other) => other === pane));
    const heights = divideRoom(wants(panes, width), height, favoured);
    return panes.map((pane, place) => {
      const placing = { width, height: heights[place] ?? 0, focused: pane === focused };
      const drawn = drawPane(pane, { ...placing, at: detail.cursors[pane.section] });
      if (pane === focused) cursor = drawn.cursor;
      return drawn.lines;
    });
  }

  const right = columns < TWO_COLUMNS ? [] : others.filter(({ section }) => ON_THE_RIGHT.includes(section));
  const left = others.filter((pane) => !right.includes(pane));
  const alone = detail.zoomed || rows < MIN_HEIGHT * (1 + Math.max(left.length, right.length));
  if (alone || left.length === 0 || right.length === 0) {
    const lines = stack(alone ? [focused] : [top, ...others], columns, rows).flat();
    return { lines: filled(lines, rows), focused, cursor };
  }

  const divider = Math.ceil(columns / 2);
  const rightWidth = columns - divider - 1;
  const sum = (heights: number[]): number => heights.reduce((total, height) => total + height, 0);
  const belowWants = Math.max(sum(wants(left, divider)), sum(wants(right, rightWidth)));
  const [topHeight = 0] = divideRoom([topWants, belowWants], rows, focused === top ? [0] : [1]);
  const height = rows - topHeight;
  const lines = [
    ...stack([top], columns, topHeight).flat(),
    ...sideBySide(stack(left, divider, height), stack(right, rightWidth, height), divider, height),
  ];
  return { lines, focused, cursor, divider };
}

function sideBySide(left: Line[][], right: Line[][], divider: number, height: number): Line[] {
  const [leftLines, rightLines] = [left.flat(), right.flat()];
  const rules = new Set([...left, ...right].map(([first]) => first));
  return Array.from({ length: height }, (_, row) => {
    const [a = [], b = []] = [leftLines[row], rightLines[row]];
    const joint = row === 0 ? '┬' : rules.has(a) ? (rules.has(b) ? '┼' : '┤') : rules.has(b) ? '├' : '│';
    return [...fit(a, divider), faint(joint), ...b];
  });
}
