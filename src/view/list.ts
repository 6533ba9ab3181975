import { badge } from './badge.ts';
import { card } from './cards.ts';
import { hasRemote, isNarrow, isShort, type Frame } from './frame.ts';
import { cut, faint, fit, gap, joined, rule, span, type Line } from './line.ts';
import { labelText } from './labels.ts';
import { descendants, matchingRows, type ListRow } from './rows.ts';
import { groupOf, GROUP_LOOKS, countByGroup, type StateGroup } from './display-state.ts';
import { columnsFor, LEAD_WIDTH, tableHead, tableRow } from './table.ts';
import { clamp, windowed } from './window.ts';

export interface List {
  head: Line;
  lines: Line[];
  /** The rows that the selection moves through. */
  choices: readonly ListRow[];
  selected: ListRow | undefined;
  /** Some quiet session is folded away, or off the screen while the selection is not among them. */
  hidesQuiet: boolean;
}

const HEADINGS: Partial<Record<StateGroup, string>> = {
  waiting: 'needs you',
  error: 'needs you',
  new: 'finished, not seen',
  active: 'active',
  quiet: 'quiet',
};
const MAX_NAMED = 40;
const MIN_CARD_NAME = 9;

const isQuiet = (row: ListRow): boolean => row.group === 'quiet';
const isTop = (row: ListRow): boolean => row.depth === 0;

/** The sessions, in at most `height` lines. */
export function drawList(frame: Frame, height: number): List {
  const { ui, size } = frame;
  const { choices, folded } = choose(frame, height);
  const kept = choices.findIndex(({ state }) => state.key === ui.selected);
  const index = kept >= 0 ? kept : clamp(ui.selectedAt, 0, choices.length - 1);
  const columns = columnsFor(choices, size.columns - 1, hasRemote(frame.fleet));
  const foldAt = choices.findLastIndex(({ group }) => group !== 'unknown');
  const fold = folded.length > 0 ? [quietLine(folded, frame)] : [];

  const drawn: Line[][] = [];
  const draw = (at: number): Line[] => (drawn[at] ??= drawAt(at));
  const drawAt = (at: number): Line[] => {
    const row = choices[at];
    if (!row) return [];
    const own = isNarrow(size)
      ? card(row, frame, clamp(columns.name, MIN_CARD_NAME, Math.floor(size.columns / 3.5)), at === index)
      : [tableRow(row, columns, frame.clock, at === index)];
    const before = at === 0 && foldAt < 0 ? fold : [];
    return [...before, ...heading(row, choices[at - 1], frame), ...own, ...(at === foldAt ? fold : [])];
  };

  const whole = windowed(choices.length, index, height, draw);
  const fits = whole.first === 0 && whole.end === choices.length;
  const { lines, first, end } = fits ? whole : windowed(choices.length, index, height - 1, draw);
  const above = choices.slice(0, first);
  const below = [...choices.slice(end), ...(foldAt >= end ? folded : [])];
  return {
    head: tableHead(columns),
    lines: choices.length === 0 ? fold : fits ? lines : [...lines, overflowLine(above, below, frame)],
    choices,
    selected: choices[index],
    hidesQuiet: folded.length > 0 || (below.some(isQuiet) && choices[index]?.group !== 'quiet'),
  };
}

/** When room is short, finished subagents go first. Quiet sessions fold only if they would bury a lost host's rows. */
function choose({ rows, ui, size }: Frame, height: number): { choices: ListRow[]; folded: ListRow[] } {
  const matches = matchingRows(rows, ui.find);
  const buries = matches.length >= height && matches.some(({ group }) => group === 'unknown');
  const folds = ui.find === '' && (ui.quiet === 'folded' || (ui.quiet === 'auto' && buries));
  const isFolded = (row: ListRow): boolean => folds && isQuiet(row) && row.state.key !== ui.selected;
  const shown = matches.filter((row) => !isFolded(row));
  const withSubagents = (wanted: (row: ListRow) => boolean): ListRow[] =>
    shown.flatMap((row) => (row.state.subagents.length > 0 ? [row, ...descendants(row, wanted)] : row));
  const everyone = shown.length < height && !folds && !isNarrow(size) ? withSubagents(() => true) : undefined;
  const isLive = ({ display, state }: ListRow): boolean =>
    state.key === ui.selected || ['waiting', 'active'].includes(groupOf(display));
  return {
    choices: everyone && everyone.length < height ? everyone : withSubagents(isLive),
    folded: matches.filter(isFolded),
  };
}

function heading(row: ListRow, previous: ListRow | undefined, frame: Frame): Line[] {
  const title = (of: ListRow | undefined): string | undefined => {
    if (of?.group !== 'unknown') return of && isNarrow(frame.size) ? HEADINGS[of.group] : undefined;
    const since = frame.fleet.hosts.find(({ name }) => name === of.state.host)?.outage?.since;
    return `${of.state.host}, as last seen${since === undefined ? '' : ` ${frame.clock.ago(since)}`}`;
  };
  const text = title(row);
  return text && text !== title(previous) && !isShort(frame.size) ? [rule(frame.size.columns, [faint(text)])] : [];
}

function quietLine(rows: readonly ListRow[], { size }: Frame, more = ''): Line {
  const count = [gap(1), badge('idle', `${rows.length} ${more}quiet`)];
  const names = rows.slice(0, MAX_NAMED).map(({ name }) => labelText(name));
  return cut(
    [...fit(count, Math.max(LEAD_WIDTH - 1, 1 + (count[1]?.width ?? 0))), faint(` ${names.join(', ')}`)],
    size.columns,
  );
}

function overflowLine(above: readonly ListRow[], below: readonly ListRow[], frame: Frame): Line {
  const rest = below.filter(isTop);
  if (above.length === 0 && rest.length > 0 && rest.every(isQuiet)) {
    return quietLine(rest, frame, frame.rows.filter(isQuiet).length > rest.length ? 'more ' : '');
  }
  const side = (hidden: readonly ListRow[], arrow: string): Line => {
    const rows = hidden.some(isTop) ? hidden.filter(isTop) : hidden;
    if (rows.length === 0) return [];
    const counts = countByGroup(rows).map(([group, count]) => {
      const { glyph, style } = GROUP_LOOKS[group];
      return [span(isNarrow(frame.size) ? `${glyph}${count}` : `${glyph} ${count} ${group}`, style)];
    });
    return [
      faint(counts.length > 1 ? `${arrow} ${rows.length} more: ` : `${arrow} `),
      ...joined(counts, faint(isNarrow(frame.size) ? ' ' : ', ')),
    ];
  };
  return [gap(1), ...joined([side(above, '↑'), side(below, '↓')], gap(3))];
}
