// What a section of the drill-in is, and the frame that each is drawn in. To add one, copy Todos.tsx and list it in index.ts.
import { Box } from 'ink';
import { Fragment, type ReactElement, type ReactNode } from 'react';
import type { ReviewedFile } from '../../src/features/review/checkout.ts';
import type { TimelineEntry } from '../../src/session/session.ts';
import type { Frame } from '../../src/view/frame.ts';
import { faint, span, type Line } from '../../src/view/line.ts';
import type { ListRow } from '../../src/view/rows.ts';
import { clamp, sum, visibleRange, type ListCursor } from '../../src/view/window.ts';
import type { Passage } from '../../src/view/wrap.ts';
import { Area, Padded, Rule, StyledText } from '../layout.tsx';

export interface SectionDefinition {
  name: string;
  /** Where it goes when the drill-in has two columns. The left, unless given. */
  column?: 'right';
  content: (context: SectionContext) => SectionContent;
}

export const UNLIMITED_WIDTH = 2 ** 30;

export interface SectionContext {
  row: ListRow;
  frame: Frame;
  /** For text that spans the whole drill-in. */
  width: number;
  find: string;
  /** The facts that did not fit under the title. */
  facts: readonly Line[];
}

export interface SectionContent {
  title: string;
  note?: string;
  head?: Block;
  /** With none, the section is left out, unless it `showsEmpty`. */
  items: readonly SectionItem[];
  showsEmpty?: boolean;
  /** Goes below the items, and may be about the one under the cursor. A block that does not fit is left out. */
  feet?: (index: number, width: number) => Block[];
  /** It is text, which scrolls with no cursor. */
  scrolls?: boolean;
  /** The item that the cursor rests on until it is moved, if not the first. */
  restsAt?: number;
}

/** Some rows of a section, which are drawn only when they are in sight. */
export interface Block {
  /** 1 unless given. */
  height?: number;
  draw: (width: number) => ReactNode;
}

export interface SectionItem extends Block {
  /** The same for as long as it is the same thing, so that the cursor follows it. */
  id: string;
  open?: () => OpenTarget;
}

/** What Enter leads to. */
export type OpenTarget =
  | { kind: 'session'; key: string }
  | { kind: 'text'; title: string; passages: Passage[] }
  | { kind: 'diff'; title: string; of: ReviewedFile | { hash: string } }
  /** Their whole text has to be read from the transcript. With a `path`, only that file's edits are wanted. */
  | { kind: 'entries'; title: string; entries: readonly TimelineEntry[]; path?: string };

export type FilledSection = Omit<SectionDefinition, 'content'> & SectionContent & { digit: number };

type Placement = { width: number; height: number; hasFocus: boolean };

export interface SectionPlan extends Placement {
  section: FilledSection;
  cursor: ListCursor;
  head: Block[];
  feet: Block[];
  /** The items in sight are those from `first` up to `end`. */
  first: number;
  end: number;
}

/** The head and the feet give way before the items are left with fewer rows than this. */
const MIN_ITEM_ROWS = 3;

export function Section(plan: SectionPlan): ReactElement {
  const { section, width, height, hasFocus, cursor, head, feet, first, end } = plan;
  const { items, digit, scrolls } = section;
  const note = [section.note, first > 0 && `↑ ${first}`, end < items.length && `↓ ${items.length - end}`];
  const title = [span(hasFocus ? '▸ ' : ''), faint(`${digit} `), span(section.title, hasFocus ? 'selected' : 'strong')];
  return (
    <Area height={height}>
      <Rule width={width} title={title} note={note.filter(Boolean).join('  ')} />
      <Padded>{drawBlocks(head, width - 2)}</Padded>
      <Box>
        <Box width={1} flexShrink={0} marginTop={heightOf(items.slice(first, cursor.index))}>
          {hasFocus && !scrolls && items.length > 0 && <StyledText line={[span('›', 'strong')]} />}
        </Box>
        <Box flexDirection="column" flexShrink={0} width={Math.max(0, width - 2)}>
          {drawBlocks(items.slice(first, end), width - 2)}
        </Box>
      </Box>
      <Padded>{drawBlocks(feet, width - 2)}</Padded>
    </Area>
  );
}

export const drawBlocks = (blocks: readonly Block[], width: number): ReactNode =>
  blocks.map(({ draw }, index) => <Fragment key={index}>{draw(width)}</Fragment>);

export const heightOf = (blocks: readonly { height?: number }[]): number => sum(blocks.map(({ height = 1 }) => height));

function indexOf({ items, restsAt = 0 }: SectionContent, id: string | undefined): number {
  const index = items.findIndex((item) => item.id === id);
  return index >= 0 ? index : Math.max(0, restsAt);
}

/** The rows that would show all of it, with its rule. `cursorId` is the item that its cursor has been moved to. */
export function wantedHeight(section: SectionContent, cursorId: string | undefined, width: number): number {
  const { head, items, feet } = section;
  return 1 + (head ? 1 : 0) + heightOf(items) + heightOf(feet?.(indexOf(section, cursorId), width - 2) ?? []);
}

export function planSection(section: FilledSection, cursorId: string | undefined, placement: Placement): SectionPlan {
  const { items, scrolls } = section;
  const { width, height } = placement;
  const head = section.head && height > MIN_ITEM_ROWS ? [section.head] : [];
  let room = Math.max(0, height - 1 - head.length);
  const last = Math.max(0, items.length - (scrolls ? room : 1));
  const index = clamp(indexOf(section, cursorId), 0, last);
  const feet = (section.feet?.(index, width - 2) ?? []).filter((block) => {
    const fits = room - heightOf([block]) >= Math.min(items.length, Math.max(MIN_ITEM_ROWS, Math.floor(height / 3)));
    if (fits) room -= heightOf([block]);
    return fits;
  });
  const range = scrolls
    ? { first: index, end: index + room }
    : visibleRange(items.length, index, room, (at) => items[at]?.height ?? 1);
  return { ...placement, ...range, section, head, feet, cursor: { index, last, page: Math.max(1, room - 1) } };
}
