import type { Tokens } from '../../../session/events.ts';
import type { Row } from '../../../session/row-schema.ts';
import { tokensInRow } from '../../../session/row.ts';
import { addTokens } from '../../../session/usage.ts';
import type { ScannedSession } from '../scan/index.ts';
import { MINUTE_MS } from './digest.ts';
import { type UsageGrouping, isPeriod } from './groupings.ts';

type UsedSession = ScannedSession<'usage'>;

export interface UsageGroup {
  key: string;
  /** A subagent counts under the session that spawned it. */
  sessions: Set<string>;
  tokens?: Tokens;
  /** Of the requests that have a price; absent if none has. */
  usd?: number;
  unpricedSessions: Set<string>;
  /** Absent where no wait is known. */
  waitedMs?: number;
  /** Under `--by session`, the session. */
  session?: UsedSession;
}

export interface UsageReport {
  by: UsageGrouping;
  /** Periods in order of time, and anything else with the dearest first. */
  groups: UsageGroup[];
  total: UsageGroup;
  unpricedModels: string[];
}

/** One entry of `usage --json`. */
interface UsageJson extends Pick<Row, 'tokens' | 'cost_usd'> {
  key: string;
  sessions: number;
  unpriced_sessions: number;
}

/** Sums the requests made since `from`, which is on our clock. */
export function usageReport(
  scanned: readonly UsedSession[],
  by: UsageGrouping,
  from: number,
  isWanted: (root: UsedSession) => boolean,
): UsageReport {
  const sessions = withoutDuplicates(scanned).map(asNamedByParents(scanned));
  const byId = new Map<string, UsedSession[]>();
  for (const session of sessions) {
    const key = `${session.vendor} ${session.id}`;
    byId.set(key, [...(byId.get(key) ?? []), session]);
  }
  const groups = new Map<string, UsageGroup>();
  const unpricedModels = new Set<string>();

  for (const session of sessions) {
    const root = rootOf(session, byId);
    if (!isWanted(root)) continue;
    const rootId = root.parent ?? root.id;
    const name = `${root.host} ${root.vendor} ${rootId}`;
    // Two clocks that are in step still measure a few ms apart, which must not move a request across midnight.
    const offset = Math.round(session.clockOffset / MINUTE_MS) * MINUTE_MS;
    const groupAt = (at: number, model: string): UsageGroup => {
      const key = isPeriod(by) ? periodKey(by, at) : by === 'model' ? model : by === 'session' ? rootId : root[by];
      const group = groups.get(key) ?? { ...emptyGroup(key), session: by === 'session' ? root : undefined };
      groups.set(key, group);
      group.sessions.add(name);
      return group;
    };

    for (const [minute, model, tokens, usd] of session.result.minutes) {
      const at = session.correctTime(minute * MINUTE_MS) - offset;
      if (at + MINUTE_MS <= from) continue;
      const group = groupAt(at, model);
      addTokens((group.tokens ??= {}), tokens);
      if (usd === null) {
        unpricedModels.add(model);
        group.unpricedSessions.add(name);
      } else group.usd = (group.usd ?? 0) + usd;
    }
    for (const wait of session.result.waits) {
      const [start, end] = [
        Math.max(from, session.correctTime(wait.from) - offset),
        session.correctTime(wait.to) - offset,
      ];
      if (end <= start || by === 'model') continue;
      const group = groupAt(start, '');
      group.waitedMs = (group.waitedMs ?? 0) + end - start;
    }
  }

  const sorted = [...groups.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
  if (!isPeriod(by)) sorted.sort((a, b) => (b.usd ?? 0) - (a.usd ?? 0) || sizeOf(b.tokens) - sizeOf(a.tokens));
  return { by, groups: sorted, total: totalOf(sorted), unpricedModels: [...unpricedModels].sort() };
}

export function usageJson({ groups }: UsageReport): UsageJson[] {
  return groups.map(({ key, sessions, tokens, usd, unpricedSessions }) => ({
    key,
    sessions: sessions.size,
    tokens: tokensInRow(tokens),
    cost_usd: usd === undefined ? null : Number(usd.toFixed(8)),
    unpriced_sessions: unpricedSessions.size,
  }));
}

const emptyGroup = (key: string): UsageGroup => ({ key, sessions: new Set(), unpricedSessions: new Set() });

function totalOf(groups: readonly UsageGroup[]): UsageGroup {
  const total = emptyGroup('');
  for (const { sessions, tokens, usd, unpricedSessions, waitedMs } of groups) {
    for (const name of sessions) total.sessions.add(name);
    for (const name of unpricedSessions) total.unpricedSessions.add(name);
    if (tokens) addTokens((total.tokens ??= {}), tokens);
    if (usd !== undefined) total.usd = (total.usd ?? 0) + usd;
    if (waitedMs !== undefined) total.waitedMs = (total.waitedMs ?? 0) + waitedMs;
  }
  return total;
}

export const sizeOf = ({ input = 0, output = 0 }: Tokens = {}): number => input + output;

/**
 * One session can lie in two homes or on two hosts, after a backup or on a shared disk. The copy that went on longest
 * counts. Two that began at different times are no copies: Goose's ids are only a date and a count. The order is fixed
 * too, since a sum of fractions depends on it.
 */
function withoutDuplicates(sessions: readonly UsedSession[]): UsedSession[] {
  const size = ({ result }: UsedSession): number => result.minutes.reduce((sum, used) => sum + sizeOf(used[2]), 0);
  const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));
  const localFirst = (a: UsedSession, b: UsedSession): number =>
    Number(b.host === 'local') - Number(a.host === 'local') || compare(a.host, b.host) || compare(a.id, b.id);
  const kept = new Map<string, UsedSession>();
  for (const session of sessions.toSorted(localFirst)) {
    const [firstMinute] = session.result.minutes[0] ?? [];
    const key = `${session.vendor} ${session.parent} ${session.id} ${firstMinute}`;
    const other = kept.get(key);
    if (!other || size(session) > size(other)) kept.set(key, session);
  }
  return [...kept.values()];
}

/** Grok names a subagent only in its parent's transcript, and adds the subagent's tokens to the parent's turn. */
function asNamedByParents(sessions: readonly UsedSession[]): (session: UsedSession) => UsedSession {
  const named = new Map(
    sessions.flatMap(({ vendor, id: parent, result }) =>
      (result.subagents ?? []).map(([id, isCounted]) => [`${vendor} ${id}`, { parent, isCounted }] as const),
    ),
  );
  return (session) => {
    const { parent, isCounted } = named.get(`${session.vendor} ${session.id}`) ?? {};
    if (parent === undefined) return session;
    return { ...session, parent, result: isCounted ? { ...session.result, minutes: [] } : session.result };
  };
}

/** The topmost ancestor that was scanned. It has a `parent` still if that one's transcript is gone, or too old. */
function rootOf(session: UsedSession, byId: ReadonlyMap<string, readonly UsedSession[]>): UsedSession {
  const ancestors = new Set([session]);
  let root = session;
  for (const { vendor, host, parent } of ancestors) {
    const named = parent === undefined ? undefined : byId.get(`${vendor} ${parent}`);
    const above = named?.find((other) => other.host === host) ?? named?.[0];
    if (above && !ancestors.has(above)) ancestors.add((root = above));
  }
  return root;
}

/** The local date, as `2026-12-21`. A week goes by its Monday, and a month is `2026-12`. */
function periodKey(period: 'day' | 'week' | 'month', at: number): string {
  const date = new Date(at);
  if (period === 'week') date.setDate(date.getDate() - ((date.getDay() + 6) % 7));
  const month = `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}`;
  return period === 'month' ? month : `${month}-${twoDigits(date.getDate())}`;
}

const twoDigits = (count: number): string => String(count).padStart(2, '0');
