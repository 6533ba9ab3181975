import type { TimelineEntry } from '../../session/session.ts';
import { pointer } from '../badge.ts';
import { cut, faint, filled, rule, span, type Line } from '../line.ts';
import type { Section } from '../../../components/ui-state.ts';
import { clamp, windowed } from '../window.ts';
import { indented, type Passage } from '../wrap.ts';

/** What Enter leads to. */
export type Opening =
  | { kind: 'session'; key: string }
  | { kind: 'text'; title: string; passages: Passage[] }
  /** Their whole text has to be fetched. With a `path`, only that file's edits are wanted. */
  | { kind: 'entries'; title: string; entries: readonly TimelineEntry[]; path?: string };

export interface Item {
  /** The same for as long as it is the same thing, so that the cursor follows it. */
  id: string;
  /** 1 unless given. */
  height?: number;
  draw: (width: number) => Line[];
  open?: () => Opening;
}

/** One section of the drill-in. Its items are drawn only when they are in sight. */
export interface Pane {
  section: Section;
  title: string;
  note?: string;
  head?: (width: number) => Line;
  items: readonly Item[];
  /** Blocks to go below the items, about the one under the cursor. The last are dropped when room is short. */
  feet?: (index: number, width: number) => Line[][];
  /** It is text, which scrolls with no cursor. */
  scrolls?: boolean;
  /** The item that the cursor rests on until it is moved, if not the first. */
  rest?: number;
}

/** Where the keys that move stand, and where they can go. */
export interface Cursor {
  index: number;
  last: number;
  page: number;
}

/** Each section has the digit of its place here. */
export const SECTIONS: readonly Section[] = ['request', 'plan', 'timeline', 'hotspots', 'changes', 'subagents'];
const MIN_ITEMS = 3;

function indexOf(pane: Pane, id: string | undefined): number {
  const index = pane.items.findIndex((item) => item.id === id);
  return index >= 0 ? index : Math.max(0, pane.rest ?? 0);
}

const itemsHeight = (pane: Pane): number => pane.items.reduce((sum, { height = 1 }) => sum + height, 0);

/** The height that would show all of it, with its rule. */
export function wantedHeight(pane: Pane, id: string | undefined, width: number): number {
  return 1 + (pane.head ? 1 : 0) + itemsHeight(pane) + (pane.feet?.(indexOf(pane, id), width - 2).flat().length ?? 0);
}

export interface Placing {
  width: number;
  height: number;
  focused: boolean;
  /** The id of the item that it has been moved to. */
  at: string | undefined;
}

export function drawPane(pane: Pane, { width, height, focused, at }: Placing): { lines: Line[]; cursor: Cursor } {
  const { items } = pane;
  const inner = width - 2;
  const head = pane.head && height > MIN_ITEMS ? [pane.head(inner)] : [];
  let room = Math.max(0, height - 1 - head.length);
  const last = Math.max(0, items.length - (pane.scrolls ? room : 1));
  const index = clamp(indexOf(pane, at), 0, last);

  const feet = (pane.feet?.(index, inner) ?? []).filter((block) => {
    const fits = room - block.length >= Math.min(items.length, Math.max(MIN_ITEMS, Math.floor(height / 3)));
    if (fits) room -= block.length;
    return fits;
  });
  const draw = (place: number): Line[] =>
    (items[place]?.draw(inner) ?? []).map((line, row) => [
      ...pointer(focused && !pane.scrolls && place === index && row === 0),
      ...cut(line, inner),
    ]);
  const shown = pane.scrolls
    ? {
        lines: items.slice(index, index + room).flatMap((_, row) => draw(index + row)),
        first: index,
        end: index + room,
      }
    : windowed(items.length, index, room, draw);

  const hidden = [shown.first > 0 && `↑ ${shown.first}`, shown.end < items.length && `↓ ${items.length - shown.end}`];
  const note = [pane.note, ...hidden].filter(Boolean).join('  ');
  const title = [faint(`${SECTIONS.indexOf(pane.section)} `), span(pane.title, focused ? 'selected' : 'strong')];
  const body = [...indented(head), ...shown.lines, ...indented(feet.flat())];
  return {
    lines: filled([rule(width, focused ? [span('▸ '), ...title] : title, note), ...body], height),
    cursor: { index, last, page: Math.max(1, room - 1) },
  };
}

/** All of a pane, for plain output. It is laid out to `width`, and cut only at `limit`. */
export function printPane(pane: Pane, width: number, limit: number): Line[] {
  const inner = width - 2;
  const body = [
    ...(pane.head ? [pane.head(inner)] : []),
    ...pane.items.flatMap((item) => item.draw(inner)),
    ...(pane.feet?.(0, inner).flat() ?? []),
  ];
  return [rule(width, [span(pane.title, 'strong')], pane.note), ...indented(body.map((line) => cut(line, limit - 2)))];
}
