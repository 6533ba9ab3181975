import type { SessionState } from '../session/state.ts';
import { memoised } from '../text/memo.ts';
import type { Clock } from './clock.ts';
import { brief, activityLine, progress, progressBar } from './activity.ts';
import { faint, span, type RowCell, type Line } from './line.ts';
import { labelText, labelLine } from './labels.ts';
import type { ListRow } from './rows.ts';
import { badge, pointer, sinceOf } from './display-state.ts';
import { clamp, sum } from './window.ts';

/** Each column's width, 0 for one that is left out. */
export interface ColumnWidths {
  name: number;
  agent: number;
  host: number;
  activity: number;
  todos: number;
  said: number;
}

const STATE_WIDTH = 9;
const AGE_WIDTH = 5;
/** The selection's mark, the state, the age and the space after it. */
export const LEAD_WIDTH = 1 + STATE_WIDTH + AGE_WIDTH + 2;
const MIN_ACTIVITY_WIDTH = 32;
const MIN_SAID_WIDTH = 18;
const MEASURED_ROWS = 200;

/** The room that these columns take, with the gap after each. */
const taken = (widths: readonly number[]): number => sum(widths.map((width) => width && width + 1));

/** As the width shrinks, what you last said goes first, then the agent, then the todos. */
export function columnsFor(rows: readonly ListRow[], width: number, withHost: boolean): ColumnWidths {
  const measured = rows.slice(0, MEASURED_ROWS);
  const widest = (of: (row: ListRow) => number): number => Math.max(0, ...measured.map(of));
  const longestName = widest(({ name, depth }) => (depth > 0 ? 0 : span(labelText(name)).width));
  const name = clamp(longestName, 'PROJECT'.length, Math.max(14, Math.floor(width / 6.5)));
  const longestHost = widest(({ state }) => span(state.host).width);
  const host = withHost ? clamp(longestHost, 'HOST'.length, 12) : 0;
  const room = width - LEAD_WIDTH - taken([name, host]);
  const wantedTodos = widest(({ state: { session } }) => session.todos.length && progress(session.todos).length + 5);
  const wantedAgent = widest(({ state }) => Math.max('AGENT'.length, state.vendor.length));
  const todos = room - taken([wantedTodos]) >= MIN_ACTIVITY_WIDTH ? wantedTodos : 0;
  const agent = room - taken([wantedTodos, wantedAgent]) >= MIN_ACTIVITY_WIDTH ? wantedAgent : 0;
  const flexible = room - taken([todos, agent]);
  const said =
    flexible > MIN_ACTIVITY_WIDTH + MIN_SAID_WIDTH ? Math.max(MIN_SAID_WIDTH, Math.floor(flexible * 0.35)) : 0;
  return { name, agent, host, activity: flexible - taken([said]), todos, said };
}

type ColumnName = keyof typeof HEADS;

function cellsOf(lineOf: (column: ColumnName) => Line, columns: ColumnWidths): RowCell[] {
  const others = ['agent', 'host', 'activity', 'todos', 'said'] as const;
  return [
    { line: lineOf('state'), width: 1 + STATE_WIDTH },
    { line: lineOf('age'), width: AGE_WIDTH, alignRight: true },
    { line: lineOf('name'), width: columns.name, gap: 2 },
    ...others.filter((key) => columns[key] > 0).map((key) => ({ line: lineOf(key), width: columns[key], gap: 1 })),
  ];
}

const HEADS = {
  state: ' STATE',
  age: 'FOR',
  name: 'PROJECT',
  agent: 'AGENT',
  host: 'HOST',
  activity: 'NEEDS / DOING',
  todos: 'TODOS',
  said: 'YOU LAST SAID',
};

export const headCells = (columns: ColumnWidths): RowCell[] => cellsOf((key) => [faint(HEADS[key])], columns);

export function labelCell(row: ListRow, width: number, selected: boolean): Line {
  const standsOut = row.depth === 0 && row.group !== 'quiet' && row.group !== 'unknown';
  return labelLine(row, width, selected ? 'selected' : standsOut ? 'strong' : 'plain');
}

const cachedRow = memoised((_state: SessionState, _look: string): { cells?: RowCell[] } => ({}));

/** The same array for as long as the row would look the same, so that React skips it. */
export function rowCells(row: ListRow, columns: ColumnWidths, clock: Clock, selected: boolean): RowCell[] {
  const { state, display, group, name, depth } = row;
  const age = state.stale ? '' : clock.age(sinceOf(state));
  const cached = cachedRow(
    state,
    [age, display, group, labelText(name), depth, selected, Object.values(columns)].join(),
  );
  return (cached.cells ??= drawRow(row, columns, age, selected));
}

function drawRow(row: ListRow, given: ColumnWidths, age: string, selected: boolean): RowCell[] {
  // A subagent's agent and host are its parent's, so its label can have their room.
  const name = given.name + taken([given.agent, given.host]);
  const columns = row.depth > 0 ? { ...given, name, agent: 0, host: 0 } : given;
  const { state, display } = row;
  const { todos, lastPrompt } = state.session;
  const done = `${progress(todos)} `.padStart(columns.todos - progressBar(todos).length);
  const lines = {
    state: [...pointer(selected), badge(display, display)],
    age: [span(age)],
    name: labelCell(row, columns.name, selected),
    agent: [faint(state.vendor)],
    host: [faint(state.host)],
    activity: activityLine(state, columns.activity),
    todos: todos.length > 0 ? [span(done), faint(progressBar(todos))] : [],
    said: [faint(brief(lastPrompt))],
  };
  return cellsOf((key) => lines[key], columns);
}
