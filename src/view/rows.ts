import { foundIn, type SearchProgress } from '../features/history/search/background.ts';
import type { QueueStop } from '../features/triage/round.ts';
import { untriaged, type Triage, type Triaged } from '../features/triage/triage.ts';
import type { SessionState } from '../session/state.ts';
import { chunked, chunkedFilter, sharedEndLength } from '../text/chunks.ts';
import { memoised } from '../text/memo.ts';
import { hostWordsOnly, matcher, REBOOT_WORD } from './find.ts';
import { type RowMatch, whyFound } from './history/match.ts';
import { labeller, subagentLabel, type SessionLabel } from '../session/labels.ts';
import {
  ALARMS,
  groupOf,
  GROUPS,
  sinceOf,
  displayStateOf,
  type StateGroup,
  type DisplayState,
} from './display-state.ts';

export interface ListRow {
  state: SessionState;
  display: DisplayState;
  /** How much it calls for the user. An error that they dismissed, say, is `quiet`. */
  attention: StateGroup;
  /** Where it is listed. While the order is held, this may lag behind `attention`. */
  group: StateGroup;
  /** What it is listed under, whatever its group: `pinned`, or its project. */
  heading?: string;
  /** Where the header and `status` count it. A looping session is also active. */
  countedIn: readonly StateGroup[];
  triaged: Triaged;
  /** When it came into the state that is displayed, on our clock. */
  since: number;
  name: SessionLabel;
  /** 0, or how far down a subagent is. */
  depth: number;
  /** Under a search, why it is listed. Only the rows in sight are asked, since it takes a pass over the timeline. */
  findMatch?: () => RowMatch | undefined;
  /** A reboot ended it. */
  wasCutOff?: boolean;
}

/** The list can be narrowed to each of these. */
export const FILTERS = new Map<string, readonly StateGroup[]>([
  ['needs you', ['waiting', 'error', 'concern']],
  ['new', ['new']],
  ['active', ['active']],
  ['quiet', ['quiet']],
]);

type Choices = Pick<Triage, 'of'> & Partial<Pick<Triage, 'list'>>;

interface RowSources {
  isNew: (state: SessionState) => boolean;
  choices?: Choices;
  wasCutOff?: (state: SessionState) => boolean;
}

/**
 * Makes a function that lists the top-level sessions: those that are pinned, and then the rest in order of attention or
 * by project. It keeps rows from one call to the next, so it serves only while the sources' answers stay the same.
 */
export function rowLister({
  isNew,
  choices = { of: untriaged },
  wasCutOff,
}: RowSources): (sessions: readonly SessionState[]) => readonly ListRow[] {
  const rowFor = memoised((state: SessionState, name: SessionLabel): ListRow => {
    const row = unnamedRow(state, isNew(state), choices.of(state));
    const project = choices.list?.byProject && !state.stale ? state.project || 'no project' : undefined;
    return { ...row, name, heading: row.triaged.pinned ? 'pinned' : project, wasCutOff: wasCutOff?.(state) };
  });
  const rowsOf = chunked((states: readonly SessionState[], nameOf: (state: SessionState) => SessionLabel) =>
    states.map((state) => rowFor(state, nameOf(state))),
  );
  const quietAmong = chunkedFilter((row: ListRow) => row.group === 'quiet');
  const othersAmong = chunkedFilter((row: ListRow) => row.group !== 'quiet');
  const headedAmong = chunkedFilter((row: ListRow) => row.heading !== undefined);

  return memoised((sessions: readonly SessionState[]) => {
    const all = rowsOf(sessions, labeller(sessions));
    // Most of a long list is quiet, and those rows are in order already.
    const others = othersAmong(all).toSorted(byAttention);
    const quietAt = others.findLastIndex(({ group }) => group !== 'unknown') + 1;
    const rows = others.slice(0, quietAt).concat(quietAmong(all), others.slice(quietAt));
    return headedAmong(all).length > 0 ? underHeadings(rows) : rows;
  });
}

export function listRows(
  sessions: readonly SessionState[],
  isNew: RowSources['isNew'],
  choices?: Choices,
): readonly ListRow[] {
  return rowLister({ isNew, choices })(sessions);
}

function underHeadings(rows: readonly ListRow[]): ListRow[] {
  const byHeading = new Map<string | undefined, ListRow[]>([['pinned', []]]);
  for (const row of rows) if (!byHeading.get(row.heading)?.push(row)) byHeading.set(row.heading, [row]);
  return ([] as ListRow[]).concat(...byHeading.values());
}

/** A row without its name, which takes a pass over all sessions to choose. */
export function unnamedRow(state: SessionState, isNew: boolean, triaged: Triaged): Omit<ListRow, 'name'> {
  const [alarm] = triaged.alarms;
  const plain = triaged.snoozedUntil && !state.stale ? 'snoozed' : displayStateOf(state, isNew);
  const plainGroup = triaged.errorDismissed && plain === 'error' ? 'quiet' : groupOf(plain);
  const shown = plainGroup === 'waiting' || plainGroup === 'error' ? undefined : alarm;
  // A crash that the user has seen calls for nothing, but it is still not `done`.
  const calm = plain === 'done' && state.concerns.some(({ kind }) => kind === 'crashed') ? 'crashed' : plain;
  const display = ALARMS.find((kind) => kind === shown?.kind) ?? calm;
  const attention = shown ? 'concern' : plainGroup;
  const countedIn = [...(shown?.kind === 'crashed' ? [] : [plainGroup]), ...(alarm ? (['concern'] as const) : [])];
  const since = shown?.since ?? sinceOf(state);
  return { state, display, attention, group: attention, countedIn, triaged, since, depth: 0 };
}

// The fleet has the rest of the order already, and the sort is stable.
function byAttention(a: ListRow, b: ListRow): number {
  if (a.group !== b.group) return GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group);
  if (a.group === 'unknown') return Number(a.state.host > b.state.host) - Number(a.state.host < b.state.host);
  if (a.group === 'concern') return seriousness(a) - seriousness(b) || a.since - b.since;
  return a.group === 'new' ? b.since - a.since : 0;
}

const seriousness = ({ display }: ListRow): number => ALARMS.findIndex((kind) => kind === display);

/** For each list that `inOrderOf` has made, the rows that it was given. */
const madeFrom = new WeakMap<readonly ListRow[], readonly ListRow[]>();
const listedUnder = memoised((row: ListRow, group: StateGroup, heading: string | undefined): ListRow => ({
  ...row,
  group,
  heading,
}));

/** `rows` in the places that they had in `held`, so that none moves from under a key. Newcomers come last. */
export function inOrderOf(held: readonly ListRow[], rows: readonly ListRow[]): readonly ListRow[] {
  // Each key holds the list that the last one left, which is in order already unless the rows have changed.
  if (held === rows || madeFrom.get(held) === rows) return held;
  // A long list ends in rows that have not changed.
  const shared = sharedEndLength(held, rows);
  const waiting = new Map(rows.slice(0, rows.length - shared).map((row) => [row.state.key, row]));
  const placed = held.slice(0, held.length - shared).flatMap(({ state, group, heading }) => {
    const row = waiting.get(state.key);
    waiting.delete(state.key);
    if (!row) return [];
    return row.group === group && row.heading === heading ? row : listedUnder(row, group, heading);
  });
  const ordered = placed.concat(rows.slice(rows.length - shared), [...waiting.values()]);
  madeFrom.set(ordered, rows);
  return ordered;
}

/** The rows that hold the query in what is kept of them, or in which the search of whole transcripts has found it. */
export function matchingRows(rows: readonly ListRow[], query: string, search?: SearchProgress): readonly ListRow[] {
  if (!query.trim()) return rows;
  const rest = query.replace(REBOOT_WORD, '');
  const [matches, isOnHost] = [matcher(rest), matcher(hostWordsOnly(rest))];
  return rows.flatMap((row) => {
    const found = search && foundIn(search, row.state);
    if ((rest !== query && !row.wasCutOff) || !(found ? isOnHost : matches)(row.state)) return [];
    return { ...row, findMatch: () => whyFound(row.state, rest, found) };
  });
}

/** The tree of subagents below a row, flattened. A subagent that is not `wanted` takes its own with it. */
export function descendants(parent: ListRow, wanted: (row: ListRow) => boolean = () => true): ListRow[] {
  return parent.state.subagents
    .map((state): ListRow => {
      const row = unnamedRow(state, false, untriaged(state));
      return {
        ...row,
        name: subagentLabel(state),
        group: parent.group,
        heading: parent.heading,
        depth: parent.depth + 1,
      };
    })
    .filter(wanted)
    .flatMap((row) => [row, ...descendants(row, wanted)]);
}

export const family = (row: ListRow): ListRow[] => [row, ...descendants(row)];

/** The row with this key, and the top-level row that it is or lies under. */
export function findRow(rows: readonly ListRow[], key: string): { row: ListRow; root: ListRow } | undefined {
  for (const root of rows) {
    if (root.state.key !== key && root.state.subagents.length === 0) continue;
    const row = family(root).find(({ state }) => state.key === key);
    if (row) return { row, root };
  }
  return undefined;
}

/** What `next` goes round: the longest wait first, then errors, concerns and finishes, however the list is shown. */
export function attentionQueue(rows: readonly ListRow[]): (QueueStop & { row: ListRow })[] {
  const calling = rows.filter(
    ({ attention, triaged }) => !triaged.muted && GROUPS.indexOf(attention) <= GROUPS.indexOf('new'),
  );
  const byWait = (a: ListRow, b: ListRow): number =>
    Number(a.display === 'maybe') - Number(b.display === 'maybe') || a.since - b.since;
  return calling
    .map((row) => ({ ...row, group: row.attention }))
    .sort((a, b) => byAttention(a, b) || byWait(a, b))
    .map((row) => {
      const { key, verdict, session } = row.state;
      // A request that is not in the transcript has only its time to tell it from the last one.
      const what = verdict.request
        ? `${verdict.request.id} ${(verdict.since ?? 0) + row.state.clockOffset}`
        : session.turn?.at;
      return { row, key, id: `${key} ${row.display} ${what}`, isWait: row.attention === 'waiting' };
    });
}
