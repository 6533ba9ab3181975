import type { SessionState } from '../session/state.ts';
import { matcher } from './find.ts';
import { labeller, subagentLabel, type SessionLabel } from './labels.ts';
import { groupOf, GROUPS, sinceOf, displayStateOf, type StateGroup, type DisplayState } from './display-state.ts';

export interface ListRow {
  state: SessionState;
  display: DisplayState;
  /** Where it is listed. While the order is held, this may lag behind `display`. */
  group: StateGroup;
  name: SessionLabel;
  /** 0, or how far down a subagent is. */
  depth: number;
}

/** The top-level sessions, in order of attention. */
export function listRows(sessions: readonly SessionState[], isNew: (state: SessionState) => boolean): ListRow[] {
  const nameOf = labeller(sessions);
  return sessions
    .map((state): ListRow => {
      const display = displayStateOf(state, isNew(state));
      return { state, display, group: groupOf(display), name: nameOf(state), depth: 0 };
    })
    .sort(byAttention);
}

// The fleet has the rest of the order already, and the sort is stable.
function byAttention(a: ListRow, b: ListRow): number {
  if (a.group !== b.group) return GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group);
  if (a.group === 'unknown') return Number(a.state.host > b.state.host) - Number(a.state.host < b.state.host);
  return a.group === 'new' ? sinceOf(b.state) - sinceOf(a.state) : 0;
}

/** `rows` in the places that they had in `held`, so that none moves from under a key. Newcomers come last. */
export function inOrderOf(held: readonly ListRow[], rows: readonly ListRow[]): readonly ListRow[] {
  if (held === rows) return rows;
  const waiting = new Map(rows.map((row) => [row.state.key, row]));
  const placed = held.flatMap(({ state, group }) => {
    const row = waiting.get(state.key);
    waiting.delete(state.key);
    return row ? [{ ...row, group }] : [];
  });
  return [...placed, ...waiting.values()];
}

export function matchingRows(rows: readonly ListRow[], query: string): readonly ListRow[] {
  const matches = matcher(query);
  return query.trim() ? rows.filter(({ state }) => matches(state)) : rows;
}

/** The tree of subagents below a row, flattened. A subagent that is not `wanted` takes its own with it. */
export function descendants(parent: ListRow, wanted: (row: ListRow) => boolean = () => true): ListRow[] {
  return parent.state.subagents
    .map((state): ListRow => {
      const name = subagentLabel(state);
      return { state, display: displayStateOf(state), group: parent.group, name, depth: parent.depth + 1 };
    })
    .filter(wanted)
    .flatMap((row) => [row, ...descendants(row, wanted)]);
}

export const family = (row: ListRow): ListRow[] => [row, ...descendants(row)];

/** The row with this key, and the top-level row that it is or lies under. */
export function findRow(rows: readonly ListRow[], key: string): { row: ListRow; root: ListRow } | undefined {
  for (const root of rows) {
    const row = family(root).find(({ state }) => state.key === key);
    if (row) return { row, root };
  }
  return undefined;
}

/** The rows that `n` goes round: those that need you, then errors, then new. */
export function needingAttention(rows: readonly ListRow[]): ListRow[] {
  return (['waiting', 'error', 'new'] as const).flatMap((group) =>
    rows.filter(({ display }) => groupOf(display) === group),
  );
}
