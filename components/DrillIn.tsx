import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import { badge, groupOf } from '../src/view/display-state.ts';
import { factLines } from '../src/view/facts.ts';
import type { Frame } from '../src/view/frame.ts';
import { labelText } from '../src/session/labels.ts';
import { cut, faint, firstFitting, gap, joined, span, widthOf, type Line } from '../src/view/line.ts';
import { located, pathLine } from '../src/view/paths.ts';
import type { ListRow } from '../src/view/rows.ts';
import { divideRoom, sum } from '../src/view/window.ts';
import { Lines, Padded, Spread } from './layout.tsx';
import { sectionsOf } from './sections/index.ts';
import {
  heightOf,
  planSection,
  Section,
  wantedHeight,
  type FilledSection,
  type SectionPlan,
} from './sections/Section.tsx';
import type { DrillInState } from './ui-state.ts';

export interface DrillInPlan {
  row: ListRow;
  /** Shown under the title, unless they have moved into the first section. */
  facts: Line[];
  /** Every section that this session has, in sight or not. */
  sections: readonly FilledSection[];
  focused: SectionPlan;
  /** Those in sight: across the whole width, and in the two columns below that. */
  wide: SectionPlan[];
  left: SectionPlan[];
  right: SectionPlan[];
  /** Where the two columns meet, if there are two. */
  divider?: number;
}

const MIN_WIDTH_FOR_TWO_COLUMNS = 100;
/** With fewer rows than this for each section, the focused one takes the whole screen. */
const MIN_ROWS_PER_SECTION = 2.5;
/** Facts that would take more of the screen than this scroll with the first section. */
const MAX_FACTS_SHARE = 1 / 7;

export function DrillIn({ plan, frame }: { plan: DrillInPlan; frame: Frame }): ReactElement {
  const { row, facts, wide, left, right } = plan;
  return (
    <>
      <SessionTitle row={row} frame={frame} width={frame.size.columns - 1} />
      <Padded>
        <Lines lines={facts} />
      </Padded>
      <Stack plans={wide} />
      {left.length > 0 && (
        <Box>
          <Stack plans={left} />
          <Divider left={left} right={right} height={frame.size.rows} />
          <Stack plans={right} />
        </Box>
      )}
    </>
  );
}

const Stack = ({ plans }: { plans: readonly SectionPlan[] }): ReactElement => (
  <Box flexDirection="column" flexShrink={0} width={plans[0]?.width}>
    {plans.map((plan) => (
      <Section key={plan.section.name} {...plan} />
    ))}
  </Box>
);

/** A vertical line that joins up with the rule at the top of each section. */
function Divider({ left, right, height }: Pick<DrillInPlan, 'left' | 'right'> & { height: number }): ReactElement {
  const hasRuleAt = (plans: readonly SectionPlan[], row: number): boolean =>
    plans.some((_, count) => heightOf(plans.slice(0, count)) === row);
  const joint = (row: number): string =>
    '│┤├┼'.charAt(Number(hasRuleAt(left, row)) + 2 * Number(hasRuleAt(right, row)));
  return <Text dimColor>{Array.from({ length: height }, (_, row) => (row === 0 ? '┬' : joint(row))).join('\n')}</Text>;
}

export function SessionTitle({ row, frame, width }: { row: ListRow; frame: Frame; width: number }): ReactElement {
  const { state, display, name, depth } = row;
  const { cwd, branch } = state.session.meta;
  const age = `${groupOf(display) === 'waiting' && width > 70 ? ', waiting' : ''} ${frame.clock.age(row.since)}`;
  const status = state.stale ? display : display + age;
  const title = depth > 0 ? `${state.project} › ${labelText(name)}` : labelText(name);
  const host = frame.fleet.hosts.find((other) => other.name === state.host);
  const parts = [
    [gap(1), ...cut([span(title, 'strong')], Math.max(width - status.length - 8, 8))],
    [badge(display, status, row.attention)],
    [span(state.vendor)],
    cwd ? pathLine(located(cwd, host), Math.floor(width / 3)) : [],
    branch ? [span(branch)] : [],
  ];
  const wordings = [5, 4, 3, 2].map((count) => joined(parts.slice(0, count), gap(3)));
  const left = firstFitting(wordings, width);
  const waiting = frame.rows.filter((other) => other.attention === 'waiting');
  const place = waiting.findIndex((other) => other.state.key === state.key);
  const rights =
    place < 0 ? [] : [' that need you', ''].map((words) => [faint(`${place + 1} of ${waiting.length}${words}`)]);
  return <Spread left={left} right={firstFitting([...rights, []], width - widthOf(left) - 2)} width={width} />;
}

/** The first section goes across the top. The others are stacked below it, in two columns where there is room. */
export function planDrillIn(row: ListRow, opened: DrillInState, frame: Frame, height: number): DrillInPlan {
  const { columns } = frame.size;
  const allFacts = factLines(row.state, frame.clock, columns - 2);
  const facts = allFacts.length <= height * MAX_FACTS_SHARE && !opened.zoomed ? allFacts : [];
  const rows = height - 1 - facts.length;
  const context = { row, frame, width: columns - 2, find: opened.find, facts: allFacts.slice(facts.length) };
  const sections = sectionsOf(context);
  const [top, ...others] = sections;
  const wants = (some: readonly FilledSection[], width: number): number[] =>
    some.map((section) => wantedHeight(section, opened.cursors[section.name], width));
  const topWants = sum(wants([top], columns));
  const timeline = others.find(({ name }) => name === 'timeline');
  const focus = sections.find(({ name }) => name === opened.section) ?? (topWants > rows / 2 ? top : (timeline ?? top));

  function stack(some: readonly FilledSection[], width: number, room: number): SectionPlan[] {
    const favoured = [top, ...new Set([focus, timeline])].map((section) => (section ? some.indexOf(section) : -1));
    const heights = divideRoom(wants(some, width), room, favoured);
    return some.map((section, place) => {
      const placement = { width, height: heights[place] ?? 0, hasFocus: section === focus };
      return planSection(section, opened.cursors[section.name], placement);
    });
  }

  function planOf(wide: SectionPlan[], left: SectionPlan[] = [], right: SectionPlan[] = []): DrillInPlan {
    const focused = [...wide, ...left, ...right].reduce((found, plan) => (plan.hasFocus ? plan : found));
    return { row, facts, sections, focused, wide, left, right, divider: left[0]?.width };
  }

  const right = columns < MIN_WIDTH_FOR_TWO_COLUMNS ? [] : others.filter(({ column }) => column === 'right');
  const left = others.filter((section) => !right.includes(section));
  if (opened.zoomed || rows < MIN_ROWS_PER_SECTION * (1 + Math.max(left.length, right.length)))
    return planOf(stack([focus], columns, rows));
  if (left.length === 0 || right.length === 0) return planOf(stack(sections, columns, rows));

  const leftWidth = Math.ceil(columns / 2);
  const rightWidth = columns - leftWidth - 1;
  const belowWants = Math.max(sum(wants(left, leftWidth)), sum(wants(right, rightWidth)));
  const [topHeight = 0] = divideRoom([topWants, belowWants], rows, focus === top ? [0] : [1]);
  const below = rows - topHeight;
  return planOf(stack([top], columns, topHeight), stack(left, leftWidth, below), stack(right, rightWidth, below));
}
