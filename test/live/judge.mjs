// Compares a monitor's JSON rows with what is true at a moment.
import { isDeepStrictEqual } from 'node:util';

const equal = (got, want) => isDeepStrictEqual(got, want);
const contains = (got, want) => (want === null ? !got : String(got ?? '').includes(want));

const CHECKS = {
  vendor: equal,
  state: (got, want) => [want].flat().includes(got),
  cwd: equal,
  pane: equal,
  last_user: equal,
  needs: contains,
  doing: contains,
  last_agent: contains,
  todos: (got, want) =>
    equal(
      got?.map(({ text, status }) => ({ text, status })),
      want,
    ),
  concerns: (got, want) =>
    equal(
      got?.map(({ kind }) => kind),
      want,
    ),
  project: equal,
  subagents: (got, want) => (got?.length ?? 0) === want,
  hotspots: (got, want) => equal(Object.fromEntries((got ?? []).map(({ path, reads }) => [path, reads])), want),
};

function differences(row, truth, stateOnly) {
  return Object.entries(truth)
    .filter(([field]) => !stateOnly || field === 'vendor' || field === 'state')
    .filter(([field, want]) => !CHECKS[field](row[field], want))
    .map(([field, want]) => `${field}: got ${JSON.stringify(row[field])}, want ${JSON.stringify(want)}`);
}

/** What is wrong with `rows`; empty when each truth has its own row and no row is left over. */
export function judge(rows, truths, stateOnly, isExcused = (_row) => false) {
  if (rows.length !== truths.length) return [`got ${rows.length} rows, want ${truths.length}`];
  if (truths.length === 0) return [];
  const [truth, ...rest] = truths;
  const pairings = rows.map((row, at) => [
    ...(isExcused(row) && row.vendor === truth.vendor ? [] : differences(row, truth, stateOnly)),
    ...judge(rows.toSpliced(at, 1), rest, stateOnly, isExcused),
  ]);
  return pairings.reduce((best, next) => (next.length < best.length ? next : best));
}

/** What is both certain and wrong. */
export const judgeCertain = (rows, truths) => judge(rows, truths, false, (row) => !row.certain);
