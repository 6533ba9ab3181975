import type { SessionState } from '../session/state.ts';
import { memoised } from '../text/memo.ts';
import { lineCounts } from './action.ts';
import { hasRemote, type Frame } from './frame.ts';
import { brief, progress, progressBar, rowActivity } from './activity.ts';
import { faint, joinCells, span, type RowCell, type Line } from './line.ts';
import { labelText } from '../session/labels.ts';
import { labelLine } from './labels.ts';
import { rowNote } from './history/match.ts';
import type { ListRow } from './rows.ts';
import { badge, pointer } from './display-state.ts';
import { clamp, sum } from './window.ts';

/** Each column's width, 0 for one that is left out. */
export type ColumnWidths = Record<Exclude<ColumnName, 'state' | 'age'>, number>;

const STATE_WIDTH = 9;
const AGE_WIDTH = 5;
/** The selection's mark, the state, the age and the space after it. */
export const LEAD_WIDTH = 2 + STATE_WIDTH + AGE_WIDTH + 2;
const MIN_ACTIVITY_WIDTH = 32;
const MIN_SAID_WIDTH = 18;
const MAX_BRANCH_WIDTH = 28;
const CHANGES_WIDTH = 11;
/** The branch shows only where the activity keeps this much. */
const AMPLE_ACTIVITY_WIDTH = 44;
/** And the changes, where it keeps this much. */
const ACTIVITY_WIDTH_BESIDE_CHANGES = 40;
/** Where only one of the two fits, a narrower table has the changes, and a wider one what you last said. */
const MIN_WIDTH_FOR_SAID_FIRST = 140;
const MEASURED_ROWS = 200;

/** The room that these columns take, with the gap after each. */
const taken = (widths: readonly number[]): number => sum(widths.map((width) => width && width + 1));

/** The todos get their room first, then the agent, the branch, and last the changes and what you last said. */
export function columnsFor(rows: readonly ListRow[], width: number, frame: Frame): ColumnWidths {
  const measured = rows.slice(0, MEASURED_ROWS);
  const widest = (of: (row: ListRow) => number): number => Math.max(0, ...measured.map(of));
  const longestName = widest(({ name, depth }) => (depth > 0 ? 0 : span(labelText(name)).width));
  const name = clamp(longestName, 'PROJECT'.length, Math.max(16, Math.floor(width / 6)));
  const longestHost = widest(({ state }) => span(state.host).width);
  const host = hasRemote(frame.fleet) ? clamp(longestHost, 'HOST'.length, 12) : 0;
  const room = width - LEAD_WIDTH - taken([name, host]);
  const wantedTodos = widest(({ state: { session } }) => session.todos.length && progress(session.todos).length + 5);
  const wantedAgent = widest(({ state }) => Math.max('AGENT'.length, state.vendor.length));
  const todos = room - taken([wantedTodos]) >= MIN_ACTIVITY_WIDTH ? wantedTodos : 0;
  const agent = room - taken([wantedTodos, wantedAgent]) >= MIN_ACTIVITY_WIDTH ? wantedAgent : 0;
  const longestBranch = widest(({ state }) => span(branchOf(state, frame)).width);
  const wantedBranch =
    longestBranch && clamp(longestBranch, 'BRANCH'.length, Math.min(MAX_BRANCH_WIDTH, Math.floor(width / 8)));
  const branch = room - taken([wantedTodos, wantedAgent, wantedBranch]) >= AMPLE_ACTIVITY_WIDTH ? wantedBranch : 0;
  // With room for a branch there is room for a wider gap, which keeps these plain words from reading as one phrase.
  const spacing = Math.sign(branch);
  const spaced = { branch: branch + spacing, agent: agent + spacing, host: host && host + spacing };
  const left = width - LEAD_WIDTH - taken([name, todos, ...Object.values(spaced)]);
  const wantedChanges = frame.reviewOf && measured.some(({ state }) => state.checkout) ? CHANGES_WIDTH : 0;
  const hasRoomForSaid =
    left - taken([width < MIN_WIDTH_FOR_SAID_FIRST ? wantedChanges : 0]) >
    (wantedBranch ? AMPLE_ACTIVITY_WIDTH : MIN_ACTIVITY_WIDTH) + MIN_SAID_WIDTH;
  const activityBesideChanges = left - taken([wantedChanges, hasRoomForSaid ? MIN_SAID_WIDTH : 0]);
  const changes = activityBesideChanges >= ACTIVITY_WIDTH_BESIDE_CHANGES ? wantedChanges : 0;
  const flexible = left - taken([changes]);
  const said = hasRoomForSaid ? Math.max(MIN_SAID_WIDTH, Math.floor(flexible * 0.35)) : 0;
  return { name, ...spaced, activity: flexible - taken([said]), todos, changes, said };
}

type ColumnName = keyof typeof HEADS;

function cellsOf(lineOf: (column: ColumnName) => Line, columns: ColumnWidths): RowCell[] {
  const others = ['branch', 'agent', 'host', 'activity', 'todos', 'changes', 'said'] as const;
  return [
    { line: lineOf('state'), width: 2 + STATE_WIDTH },
    { line: lineOf('age'), width: AGE_WIDTH, alignRight: true },
    { line: lineOf('name'), width: columns.name, gap: 2 },
    ...others.filter((key) => columns[key] > 0).map((key) => ({ line: lineOf(key), width: columns[key], gap: 1 })),
  ];
}

const HEADS = {
  state: '  STATE',
  age: 'FOR',
  name: 'PROJECT',
  branch: 'BRANCH',
  agent: 'AGENT',
  host: 'HOST',
  activity: 'NEEDS / DOING',
  todos: 'TODOS',
  changes: 'CHANGES',
  said: 'YOU LAST SAID',
};

export const headCells = (columns: ColumnWidths): RowCell[] => cellsOf((key) => [faint(HEADS[key])], columns);

export function labelCell(row: ListRow, width: number, selected: boolean): Line {
  const standsOut = row.depth === 0 && row.group !== 'quiet' && row.group !== 'unknown';
  return labelLine(row, width, selected ? 'selected' : standsOut ? 'strong' : 'plain');
}

const branchOf = (state: SessionState, { reviewOf }: Frame): string =>
  reviewOf?.(state)?.checkout?.branch ?? state.session.meta.branch ?? '';

const cachedRow = memoised((_state: SessionState, _look: string, _review: unknown): { cells?: RowCell[] } => ({}));

/** The same array for as long as the row would look the same, so that React skips it. */
export function rowCells(row: ListRow, columns: ColumnWidths, frame: Frame, selected: boolean): RowCell[] {
  const { state, display, attention, group, name, depth, triaged } = row;
  const age = state.stale ? '' : frame.clock.age(row.since);
  const choices = [triaged.muted, triaged.snoozedUntil, triaged.alarms.length, triaged.marks.length];
  const look = [
    age,
    display,
    attention,
    group,
    labelText(name),
    depth,
    selected,
    choices,
    Object.values(columns),
  ].join();
  return (cachedRow(state, look, frame.reviewOf?.(state)).cells ??= drawRow(row, columns, frame, age, selected));
}

function drawRow(row: ListRow, given: ColumnWidths, frame: Frame, age: string, selected: boolean): RowCell[] {
  // A subagent's branch, agent and host are its parent's, so its label can have their room.
  const name = given.name + taken([given.branch, given.agent, given.host]);
  const columns = row.depth > 0 ? { ...given, name, branch: 0, agent: 0, host: 0 } : given;
  const { state, display, attention } = row;
  const { todos, lastPrompt } = state.session;
  const done = `${progress(todos)} `.padStart(columns.todos - progressBar(todos).length);
  const files = frame.reviewOf?.(state)?.checkout?.files ?? [];
  const total = (count: 'added' | 'removed'): number => sum(files.map((file) => file[count] ?? 0));
  // Dim text is hard to read on a light theme, so only a row that calls for nothing has any facts in it.
  const fact = (text: string): Line => [
    span(text, attention === 'quiet' || attention === 'unknown' ? 'faint' : 'plain'),
  ];
  const lines = {
    state: [...pointer(selected), badge(display, display, attention)],
    age: [span(age)],
    name: labelCell(row, columns.name, selected),
    branch: fact(branchOf(state, frame)),
    agent: fact(state.vendor),
    host: fact(state.host),
    activity: rowNote(row, columns.activity) ?? rowActivity(row, columns.activity),
    todos: todos.length > 0 ? [span(done + progressBar(todos))] : [],
    changes: lineCounts(total('added'), total('removed')),
    said: fact(brief(lastPrompt)),
  };
  const cells = cellsOf((key) => lines[key], columns);
  if (!selected) return cells;
  // The state keeps its colour, and the rest of the row becomes one bar.
  const bar = span(
    joinCells(cells.slice(1))
      .map(({ text }) => text)
      .join('')
      .slice(1),
    'selected',
  );
  return [...cells.slice(0, 1), { line: [bar], width: bar.width, gap: 1 }];
}
