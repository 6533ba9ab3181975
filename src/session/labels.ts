import { chunkedFilter } from '../text/chunks.ts';
import { memoised } from '../text/memo.ts';
import type { SessionState } from './state.ts';

/** What a session is called on screen and in notices: `project`, or `project:suffix`. */
export interface SessionLabel {
  project: string;
  /** Its worktree, and whatever tells it from an older session in the same checkout. */
  suffix: string;
}

export const labelText = ({ project, suffix }: SessionLabel): string => (suffix ? `${project}:${suffix}` : project);

/**
 * Labels are made only of what a session has from its start, so they stay put as titles, branches and panes change. Where
 * sessions share a checkout, the oldest gets the plain label. A session keeps its label for as long as it is listed, since
 * a search brings in older ones, and others grow too old to list.
 */
export function labeller(sessions: readonly SessionState[]): (state: SessionState) => SessionLabel {
  if (sessions.length !== latest.madeFrom.size || relabelled(sessions, latest.madeFrom).length > 0)
    latest = { labels: makeLabels(sessions), madeFrom: new Map(sessions.map((state) => [state.key, state])) };
  return lookUpIn(latest.labels);
}

const relabelled = chunkedFilter(
  (state: SessionState, madeFrom: ReadonlyMap<string, SessionState>) => !hasSameLabel(state, madeFrom.get(state.key)),
);
/** The same function for as long as no label changes. */
const lookUpIn = memoised(
  (labels: ReadonlyMap<string, SessionLabel>) => (state: SessionState) => labels.get(state.key) ?? labelWith(state, ''),
);

/** Labels are asked for at every change of any session and hardly ever differ, so the last ones are kept. */
let latest = { labels: new Map<string, SessionLabel>(), madeFrom: new Map<string, SessionState>() };

function hasSameLabel(one: SessionState, other: SessionState | undefined): boolean {
  if (one === other || !other) return one === other;
  const isSamePlace = one.project === other.project && one.checkout?.worktree === other.checkout?.worktree;
  return isSamePlace && one.id === other.id && startOf(one) === startOf(other);
}

const startOf = ({ session, clockOffset }: SessionState): number =>
  (session.startedAt ?? Number.MAX_VALUE) - clockOffset;

function makeLabels(sessions: readonly SessionState[]): Map<string, SessionLabel> {
  const given = (state: SessionState): SessionLabel | undefined =>
    hasSameLabel(state, latest.madeFrom.get(state.key)) ? latest.labels.get(state.key) : undefined;
  const oldestFirst = sessions.toSorted((a, b) => startOf(a) - startOf(b) || (a.key < b.key ? -1 : 1));
  const labels = new Map<string, SessionLabel>();
  const taken = new Set<string>();
  for (const state of [...oldestFirst.filter(given), ...oldestFirst.filter((other) => !given(other))]) {
    const [plain, withVendor] = [labelWith(state, ''), labelWith(state, state.vendor)];
    const names = [plain, withVendor].map((label) => `${state.host}\0${labelText(label)}`);
    const free = names.findIndex((name) => !taken.has(name));
    labels.set(state.key, given(state) ?? [plain, withVendor][free] ?? labelWith(state, idSuffix(state)));
    for (const name of names) taken.add(name);
  }
  return labels;
}

function labelWith({ project, checkout }: SessionState, distinction: string): SessionLabel {
  const folder = checkout?.worktree ?? '';
  // Worktrees are often named after their repository: `shop-coupons` is `shop:coupons`.
  const prefix = ['-', '_', '.'].map((mark) => project + mark).find((start) => folder.startsWith(start));
  const worktree = folder.slice(prefix?.length);
  return { project, suffix: [worktree, distinction].filter(Boolean).join(':') };
}

export function subagentLabel(state: SessionState): SessionLabel {
  return { project: state.session.meta.title ?? `subagent ${idSuffix(state)}`, suffix: '' };
}

// Many ids start with a timestamp, so it is their ends that differ.
const idSuffix = ({ id }: SessionState): string => id.slice(-4);
