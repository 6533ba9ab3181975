import type { SessionState } from '../session/state.ts';
import { matcher } from './find.ts';
import { namer, subagentName, type Name } from './names.ts';
import { groupOf, GROUPS, sinceOf, standingOf, type Group, type Standing } from './standing.ts';

export interface Row {
  state: SessionState;
  standing: Standing;
  /** Where it is listed. While the order is held, this may lag behind `standing`. */
  group: Group;
  name: Name;
  /** 0, or how far down a subagent is. */
  depth: number;
}

/** The top-level sessions, in order of attention. */
export function arrange(sessions: readonly SessionState[], isNew: (state: SessionState) => boolean): Row[] {
  const nameOf = namer(sessions);
  return sessions
    .map((state): Row => {
      const standing = standingOf(state, isNew(state));
      return { state, standing, group: groupOf(standing), name: nameOf(state), depth: 0 };
    })
    .sort(byAttention);
}

// The fleet has the rest of the order already, and the sort is stable.
function byAttention(a: Row, b: Row): number {
  if (a.group !== b.group) return GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group);
  if (a.group === 'unknown') return Number(a.state.host > b.state.host) - Number(a.state.host < b.state.host);
  return a.group === 'new' ? sinceOf(b.state) - sinceOf(a.state) : 0;
}

/** `rows` in the places that they had in `held`, so that none moves from under a key. Newcomers come last. */
export function inOrderOf(held: readonly Row[], rows: readonly Row[]): readonly Row[] {
  if (held === rows) return rows;
  const waiting = new Map(rows.map((row) => [row.state.key, row]));
  const placed = held.flatMap(({ state, group }) => {
    const row = waiting.get(state.key);
    waiting.delete(state.key);
    return row ? [{ ...row, group }] : [];
  });
  return [...placed, ...waiting.values()];
}

export function found(rows: readonly Row[], query: string): readonly Row[] {
  const matches = matcher(query);
  return query.trim() ? rows.filter(({ state }) => matches(state)) : rows;
}

/** The tree of subagents below a row, flattened. A subagent that is not `wanted` takes its own with it. */
export function descendants(parent: Row, wanted: (row: Row) => boolean = () => true): Row[] {
  return parent.state.subagents
    .map((state): Row => {
      const name = subagentName(state);
      return { state, standing: standingOf(state), group: parent.group, name, depth: parent.depth + 1 };
    })
    .filter(wanted)
    .flatMap((row) => [row, ...descendants(row, wanted)]);
}

export const family = (row: Row): Row[] => [row, ...descendants(row)];

/** The row with this key, and the top-level row that it is or lies under. */
export function locate(rows: readonly Row[], key: string): { row: Row; root: Row } | undefined {
  for (const root of rows) {
    const row = family(root).find(({ state }) => state.key === key);
    if (row) return { row, root };
  }
  return undefined;
}

/** The rows that `n` goes round: those that need you, then errors, then new. */
export function callers(rows: readonly Row[]): Row[] {
  return (['waiting', 'error', 'new'] as const).flatMap((group) =>
    rows.filter(({ standing }) => groupOf(standing) === group),
  );
}
