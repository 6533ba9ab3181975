import type { SessionState } from '../session/state.ts';
import { memoised } from '../text/memo.ts';
import { badge, pointer } from './badge.ts';
import type { Clock } from './clock.ts';
import { brief, activityLine, progress, progressBar } from './activity.ts';
import { faint, fit, fitRight, gap, joined, span, type Line } from './line.ts';
import { labelText, labelLine } from './labels.ts';
import type { ListRow } from './rows.ts';
import { sinceOf } from './display-state.ts';
import { clamp } from './window.ts';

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

const taken = (widths: readonly number[]): number => widths.reduce((sum, width) => sum + (width && width + 1), 0);

/** As the width shrinks, what you last said goes first, then the agent, then the todos. */
export function columnsFor(rows: readonly ListRow[], width: number, withHost: boolean): ColumnWidths {
  const measured = rows.slice(0, MEASURED_ROWS);
  const widest = (of: (row: ListRow) => number): number => Math.max(0, ...measured.map(of));
  const longestName = widest(({ name, depth }) => (depth > 0 ? 0 : span(labelText(name)).width));
  const name = clamp(longestName, 'PROJECT'.length, Math.max(14, Math.floor(width / 6.5)));
  const host = withHost
    ? clamp(
        widest(({ state }) => span(state.host).width),
        'HOST'.length,
        12,
      )
    : 0;
  const room = width - LEAD_WIDTH - taken([name, host]);
  const wantedTodos = widest(({ state: { session } }) => session.todos.length && progress(session.todos).length + 5);
  const wantedAgent = Math.max(
    'AGENT'.length,
    widest(({ state }) => state.vendor.length),
  );
  const todos = room - taken([wantedTodos]) >= MIN_ACTIVITY_WIDTH ? wantedTodos : 0;
  const agent = room - taken([wantedTodos, wantedAgent]) >= MIN_ACTIVITY_WIDTH ? wantedAgent : 0;
  const flexible = room - taken([todos, agent]);
  const said =
    flexible > MIN_ACTIVITY_WIDTH + MIN_SAID_WIDTH ? Math.max(MIN_SAID_WIDTH, Math.floor(flexible * 0.35)) : 0;
  return { name, agent, host, activity: flexible - taken([said]), todos, said };
}

function cells(contents: readonly (readonly [Line, number])[]): Line {
  return joined(
    contents.map(([line, width]) => (width > 0 ? fit(line, width) : [])),
    gap(1),
  );
}

export function tableHead({ name, agent, host, activity: needs, todos, said }: ColumnWidths): Line {
  const heads = {
    PROJECT: name,
    AGENT: agent,
    HOST: host,
    'NEEDS / DOING': needs,
    TODOS: todos,
    'YOU LAST SAID': said,
  };
  return [
    faint(` ${'STATE'.padEnd(STATE_WIDTH)}${'FOR'.padStart(AGE_WIDTH)}  `),
    ...cells(Object.entries(heads).map(([head, width]) => [[faint(head)], width])),
  ];
}

export function nameCell(row: ListRow, width: number, selected: boolean): Line {
  const calls = row.depth === 0 && row.group !== 'quiet' && row.group !== 'unknown';
  return fit(labelLine(row, width, selected ? 'selected' : calls ? 'strong' : 'plain'), width);
}

const sameRows = memoised((_state: SessionState, _looks: string): { line?: Line } => ({}));

/** The same line for as long as it would look the same, so that it is painted only once. */
export function tableRow(row: ListRow, columns: ColumnWidths, clock: Clock, selected: boolean): Line {
  const { state, display, group, name, depth } = row;
  const age = state.stale ? '' : clock.age(sinceOf(state));
  const kept = sameRows(state, [age, display, group, labelText(name), depth, selected, Object.values(columns)].join());
  return (kept.line ??= drawRow(row, columns, age, selected));
}

function drawRow(row: ListRow, columns: ColumnWidths, age: string, selected: boolean): Line {
  const { state, display } = row;
  const { todos, lastPrompt } = state.session;
  // A subagent's agent and host are its parent's, so its name can have their room.
  const [agent, host] = row.depth > 0 ? [0, 0] : [columns.agent, columns.host];
  const nameWidth = columns.name + taken([columns.agent - agent, columns.host - host]);
  const plan = todos.length > 0 ? [span(`${progress(todos)} `), faint(progressBar(todos))] : [];
  return [
    ...pointer(selected),
    ...fit([badge(display, display)], STATE_WIDTH),
    ...fitRight([span(age)], AGE_WIDTH),
    gap(2),
    ...cells([
      [nameCell(row, nameWidth, selected), nameWidth],
      [[faint(state.vendor)], agent],
      [[faint(state.host)], host],
      [activityLine(state, columns.activity), columns.activity],
      [fitRight(plan, columns.todos), columns.todos],
      [[faint(brief(lastPrompt))], columns.said],
    ]),
  ];
}
