// Which sessions the table or the cards show, and what stands in for those that do not fit.
import { subjectOf } from '../session/describe.ts';
import { chunkedFilter } from '../text/chunks.ts';
import { rowActivity } from './activity.ts';
import { badge, groupCounter, groupCounts, groupOf, type StateGroup } from './display-state.ts';
import { isNarrow, isShort, type Frame } from './frame.ts';
import { labelText } from '../session/labels.ts';
import { cut, faint, fit, gap, joined, widthOf, type Line, type Size } from './line.ts';
import { descendants, FILTERS, matchingRows, type ListRow } from './rows.ts';
import { columnsFor, LEAD_WIDTH, type ColumnWidths } from './table.ts';
import { clamp, sum, visibleRange, type ListCursor } from './window.ts';
import { excerpt } from './wrap.ts';

export interface ListState {
  /** A session's key. Until there is one, the first row is selected. */
  selected?: string;
  /** Where the selection last was, for when its session goes away. */
  selectedAt: number;
  /** The session that `n` last went to. It is listed whatever the filter. */
  reached?: string;
  find: string;
  quiet: 'auto' | 'folded' | 'shown';
}

type ListEntry = { row: ListRow } | { heading: string } | { line: Line };

export interface ListPlan {
  /** What is in sight, from the top down. */
  entries: ListEntry[];
  usedRows: number;
  columns: ColumnWidths;
  /** The rows that the selection moves through. */
  choices: readonly ListRow[];
  selected: ListRow | undefined;
  cursor: ListCursor;
  /** Some quiet session is folded away, or off the screen while the selection is not among them. */
  hidesQuiet: boolean;
}

const HEADINGS: Partial<Record<StateGroup, string>> = {
  waiting: 'needs you',
  error: 'needs you',
  concern: 'to check',
  new: 'finished, not seen',
  active: 'active',
  quiet: 'quiet',
};
const MAX_NAMED_QUIET = 40;
export const CARD_INDENT = 4;

const isQuiet = (row: ListRow): boolean => row.group === 'quiet' && row.heading !== 'pinned';
const isFolded = (row: ListRow, selected: ListRow | undefined): boolean => isQuiet(row) && row !== selected;
const isTop = (row: ListRow): boolean => row.depth === 0;

// Each of these remembers the last list that it was given, so each list has its own.
const [quietAmongAll, quietAmongHidden] = [chunkedFilter(isQuiet), chunkedFilter(isQuiet)];
const foldedAmong = chunkedFilter(isFolded);
const unfoldedAmong = chunkedFilter((row: ListRow, selected: ListRow | undefined) => !isFolded(row, selected));
const parentsAmong = chunkedFilter(({ state }: ListRow) => state.subagents.length > 0);
const topAmong = chunkedFilter(isTop);
const [lineForAbove, lineForBelow] = [hiddenRowsLine('↑'), hiddenRowsLine('↓')];
const unreachableAmong = chunkedFilter(({ group }: ListRow) => group === 'unknown');

export function planList(frame: Frame, ui: ListState, height: number): ListPlan {
  const { size } = frame;
  const { choices, folded } = chooseRows(frame, ui, height);
  const kept = ui.selected === undefined ? -1 : choices.findIndex(({ state }) => state.key === ui.selected);
  const index = kept >= 0 ? kept : clamp(ui.selectedAt, 0, choices.length - 1);
  // The folded sessions' line goes after the last row whose host still answers.
  const foldAt = choices.findLastIndex(({ group }) => group !== 'unknown');
  const fold = folded.length > 0 ? [{ line: quietLine(folded, frame) }] : [];

  function entriesAt(at: number): ListEntry[] {
    const row = choices[at];
    const own = row ? [...heading(row, choices[at - 1], frame), { row }] : [];
    return [...(at === 0 && foldAt < 0 ? fold : []), ...own, ...(at === foldAt ? fold : [])];
  }
  const heightOf = (entries: ListEntry[]): number => sum(entries.map((entry) => entryHeight(entry, size)));
  const rangeIn = (room: number): { first: number; end: number } =>
    visibleRange(choices.length, index, room, (at) => heightOf(entriesAt(at)));

  const whole = rangeIn(height);
  const fits = whole.first === 0 && whole.end === choices.length;
  const { first, end } = fits ? whole : rangeIn(height - 1);
  const below = choices.slice(end).concat(foldAt >= end ? folded : []);
  const entries = choices.slice(first, end).flatMap((_, offset) => entriesAt(first + offset));
  if (!fits) entries.push({ line: overflowLine(choices.slice(0, first), below, frame) });
  if (choices.length === 0)
    entries.push(fold[0] ?? { line: [faint(frame.search?.done === undefined ? ' Nothing matches.' : ' Searching…')] });
  return {
    entries,
    usedRows: heightOf(entries),
    columns: columnsFor(choices, size.columns - 1, frame),
    choices,
    selected: choices[index],
    cursor: { index, last: choices.length - 1, page: Math.max(1, height - 2) },
    hidesQuiet: folded.length > 0 || (below.some(isQuiet) && choices[index]?.group !== 'quiet'),
  };
}

export const entryHeight = (entry: ListEntry, size: Size): number =>
  1 + ('row' in entry && isNarrow(size) ? cardRequest(entry.row, size).length : 0);

/** What a card shows under its first line. A subagent's shows nothing, since its parent's has the same request. */
export function cardRequest(row: ListRow, size: Size): Line[] {
  const { state, attention, depth } = row;
  if ((attention !== 'waiting' && attention !== 'concern') || depth > 0) return [];
  const width = size.columns - 1 - CARD_INDENT;
  const action = attention === 'waiting' ? state.verdict.request?.action : undefined;
  if (action?.type !== 'shell' && action?.type !== 'question') return [rowActivity(row, width)];
  return excerpt(subjectOf(action, undefined).replace(/\s+/g, ' '), width, isShort(size) ? 1 : 2);
}

/** When room is short, finished subagents go first. Quiet sessions fold only if they would bury a lost host's rows. */
function chooseRows(
  { rows, size, filter, search }: Frame,
  ui: ListState,
  height: number,
): { choices: readonly ListRow[]; folded: readonly ListRow[] } {
  // A search looks through every session, whatever the filter.
  const groups = ui.find === '' ? FILTERS.get(filter ?? '') : undefined;
  const passes = ({ state, countedIn, triaged }: ListRow): boolean =>
    !groups || Boolean(triaged.pinned) || state.key === ui.reached || countedIn.some((group) => groups.includes(group));
  const matches = groups ? rows.filter(passes) : matchingRows(rows, ui.find, search);
  const buries = matches.length >= height && unreachableAmong(matches).length > 0;
  const folds = ui.find === '' && !groups && (ui.quiet === 'folded' || (ui.quiet === 'auto' && buries));
  const selectedQuiet = folds ? quietAmongAll(matches).find(({ state }) => state.key === ui.selected) : undefined;
  const shown = folds ? unfoldedAmong(matches, selectedQuiet) : matches;
  const withSubagents = (wanted: (row: ListRow) => boolean): readonly ListRow[] => {
    if (parentsAmong(shown).length === 0) return shown;
    const listed = [...shown];
    for (const parent of parentsAmong(shown).toReversed())
      listed.splice(shown.indexOf(parent) + 1, 0, ...descendants(parent, wanted));
    return listed;
  };
  const everyone = shown.length < height && !folds && !isNarrow(size) ? withSubagents(() => true) : undefined;
  const isLive = ({ display, state }: ListRow): boolean =>
    state.key === ui.selected || ['waiting', 'active'].includes(groupOf(display));
  return {
    choices: everyone && everyone.length < height ? everyone : withSubagents(isLive),
    folded: folds ? foldedAmong(matches, selectedQuiet) : [],
  };
}

function heading(row: ListRow, previous: ListRow | undefined, frame: Frame): ListEntry[] {
  const title = (of: ListRow | undefined): string | undefined => {
    if (of?.heading) return of.heading;
    if (of?.group !== 'unknown')
      return of && isNarrow(frame.size) ? HEADINGS[of.group] : frame.rows[0]?.heading && 'the others';
    const since = frame.fleet.hosts.find(({ name }) => name === of.state.host)?.outage?.since;
    return `${of.state.host}, as last seen${since === undefined ? '' : ` ${frame.clock.ago(since)}`}`;
  };
  const text = title(row);
  return text && text !== title(previous) && !isShort(frame.size) ? [{ heading: text }] : [];
}

function quietLine(rows: readonly ListRow[], { size }: Frame, more = ''): Line {
  const count = [gap(2), badge('idle', `${rows.length} ${more}quiet`)];
  const names = rows.slice(0, MAX_NAMED_QUIET).map(({ name }) => labelText(name));
  const lead = fit(count, Math.max(LEAD_WIDTH - 1, widthOf(count)));
  return cut([...lead, faint(` ${names.join(', ')}`)], size.columns);
}

function overflowLine(above: readonly ListRow[], below: readonly ListRow[], frame: Frame): Line {
  const rest = topAmong(below);
  if (above.length === 0 && rest.length > 0 && quietAmongHidden(rest).length === rest.length)
    return quietLine(rest, frame, quietAmongAll(frame.rows).length > rest.length ? 'more ' : '');
  return [gap(2), ...joined([lineForAbove(above, frame.size), lineForBelow(below, frame.size)], gap(3))];
}

/** Makes the function that counts the rows off one end of the screen. */
function hiddenRowsLine(arrow: string): (hidden: readonly ListRow[], size: Size) => Line {
  const [topsOf, countOf] = [chunkedFilter(isTop), groupCounter(({ attention }: ListRow) => [attention])];
  return (hidden, size) => {
    const rows = topsOf(hidden).length > 0 ? topsOf(hidden) : hidden;
    if (rows.length === 0) return [];
    const counts = groupCounts(
      countOf(rows),
      isNarrow(size) ? undefined : (group, count) => `${count} ${group === 'concern' ? 'to check' : group}`,
    );
    const lead = faint(counts.length > 1 ? `${arrow} ${rows.length} more: ` : `${arrow} `);
    return [lead, ...joined(counts, faint(isNarrow(size) ? ' ' : ', '))];
  };
}
