import { badge } from '../badge.ts';
import type { Frame } from '../frame.ts';
import { cut, faint, firstFitting, gap, joined, span, spread, widthOf, type Line, type Size } from '../line.ts';
import { labelText } from '../labels.ts';
import { located, pathLine } from '../paths.ts';
import type { ListRow } from '../rows.ts';
import { groupOf, sinceOf } from '../display-state.ts';
import type { DrillInState } from '../../../components/ui-state.ts';
import { flow, indented } from '../wrap.ts';
import { factsOf } from '../facts.ts';
import { hotspotsPane } from './hotspots.ts';
import { changesPane, planPane, subagentsPane } from './lists.ts';
import { printPane, type Pane } from './pane.ts';
import { requestPane } from './request.ts';
import { tile, type Tiling } from './tile.ts';
import { timelinePane } from './timeline.ts';

type Setting = Pick<Frame, 'fleet' | 'rows' | 'clock' | 'summaryOf'>;

/** Facts that would take more of the screen than this scroll with the request. */
const FACTS_SHARE = 1 / 7;

export function drawDrillIn(
  row: ListRow,
  detail: DrillInState,
  setting: Setting,
  size: Size,
): Tiling & { panes: Pane[] } {
  const { columns, rows } = size;
  const facts = factLines(row, setting, columns);
  const above = facts.length <= rows * FACTS_SHARE && !detail.zoomed;
  const head = [titleLine(row, setting, columns - 1), ...(above ? indented(facts) : [])];
  const panes = panesOf(row, setting, above ? [] : facts, columns, detail.find);
  const tiling = tile(panes, detail, { columns, rows: rows - head.length });
  return { ...tiling, panes, lines: [...head, ...tiling.lines] };
}

/** The drill-in as a document: every section in full, one after another. Text wraps at `limit`. */
export function printDrillIn(row: ListRow, setting: Setting, width: number, limit = width): Line[] {
  return [
    titleLine(row, setting, width),
    ...indented(factLines(row, setting, width)),
    ...panesOf(row, setting, [], limit).flatMap((pane) => [[], ...printPane(pane, width, limit)]),
  ];
}

const factLines = ({ state }: ListRow, { clock }: Setting, width: number): Line[] =>
  flow(factsOf(state, clock), width - 2);

function panesOf(
  row: ListRow,
  { clock, summaryOf }: Setting,
  more: Line[],
  width: number,
  find = '',
): [Pane, ...Pane[]] {
  const { state } = row;
  const others = [
    planPane(state),
    timelinePane(state, clock, { find }),
    hotspotsPane(state),
    changesPane(state),
    subagentsPane(row, clock),
  ];
  return [
    requestPane(state, summaryOf(state), more, width),
    ...others.filter(({ section, items }) => items.length > 0 || (section === 'timeline' && find !== '')),
  ];
}

function titleLine({ state, display, name, depth }: ListRow, { fleet, rows, clock }: Setting, width: number): Line {
  const { cwd, branch } = state.session.meta;
  const age = clock.age(sinceOf(state));
  const waiting = rows.filter((row) => groupOf(row.display) === 'waiting');
  const place = waiting.findIndex((row) => row.state.key === state.key);
  const status = state.stale
    ? display
    : groupOf(display) === 'waiting' && width > 70
      ? `${display}, waiting ${age}`
      : `${display} ${age}`;
  const title = depth > 0 ? `${state.project} › ${labelText(name)}` : labelText(name);
  const lead = [
    gap(1),
    ...cut([span(title, 'strong')], Math.max(width - status.length - 8, 8)),
    gap(3),
    badge(display, status),
  ];
  const folder = cwd
    ? located(
        cwd,
        fleet.hosts.find((host) => host.name === state.host),
      )
    : '';
  const where = [
    [faint(state.vendor)],
    folder ? pathLine(folder, Math.floor(width / 3)) : [],
    branch ? [faint(branch)] : [],
  ];
  const left = firstFitting(
    [3, 2, 1, 0].map((count) => joined([lead, ...where.slice(0, count)], gap(3))),
    width,
  );
  const rights =
    place < 0 ? [] : [' that need you', ''].map((words) => [faint(`${place + 1} of ${waiting.length}${words}`)]);
  return spread(left, firstFitting([...rights, []], width - widthOf(left) - 2), width);
}
