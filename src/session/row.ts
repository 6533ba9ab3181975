import { doing, needs } from './describe.ts';
import type { Tokens } from './events.ts';
import { hotspots, HOTSPOTS_IN_A_ROW } from './reads/hotspots.ts';
import { contextPercent, totalTokens } from './usage.ts';
import { clean, clip, oneLine } from '../text/clean.ts';
import { costOf } from './pricing/cost.ts';
import { requestInRow } from './request-text.ts';
import type { Row } from './row-schema.ts';
import type { SessionState } from './state.ts';

const MAX_SUMMARY_CHARS = 240;

export function toRows(states: readonly SessionState[]): Row[] {
  return states.map(toRow);
}

export function toRow(state: SessionState): Row {
  const { session, verdict, presence } = state;
  const { meta, usage } = session;
  const cost = costOf(usage);
  return {
    vendor: state.vendor,
    session_id: clean(state.id),
    project: clean(state.project),
    cwd: cleanOrNull(meta.cwd),
    source: state.host,
    last_activity: state.lastActivity / 1000,
    state: verdict.state,
    doing: clean(activity(state)),
    needs: cleanOrNull(needs(verdict, meta.cwd)),
    request: verdict.request ? requestInRow(verdict.request, meta.cwd) : null,
    request_id: verdict.request?.answerId ?? null,
    summary: summarySentence(state),
    error: cleanOrNull(verdict.error),
    concerns: state.concerns.map(({ kind, text }) => ({ kind, text: clean(text) })),
    todos: session.todos.map((todo) => ({ text: clean(todo.text), status: todo.status })),
    last_user: clean(session.lastPrompt ?? ''),
    last_agent: clean(session.lastReply ?? ''),
    hotspots: hotspots(session.reads)
      .slice(0, HOTSPOTS_IN_A_ROW)
      .map(({ path, reads, partial, bytes, repeats }) => ({ path: clean(path), reads, partial, bytes, repeats })),
    subagents: toRows(state.subagents),
    title: cleanOrNull(meta.title),
    model: cleanOrNull(meta.model),
    branch: cleanOrNull(meta.branch),
    forked_from: cleanOrNull(meta.forkedFrom),
    transcript: cleanOrNull(state.transcript),
    tokens: tokensInRow(totalTokens(usage)),
    context_percent: contextPercent(session) ?? null,
    cost_usd: cost ? Number(cost.usd.toFixed(6)) : null,
    cost_estimated: cost?.estimated ?? null,
    rate_limits: (usage.limits?.windows ?? []).map(({ usedPercent, windowMinutes, resetsAt }) => ({
      used_percent: usedPercent,
      window_minutes: windowMinutes ?? null,
      resets_at: resetsAt === undefined ? null : resetsAt / 1000,
    })),
    state_since: verdict.since === undefined ? null : verdict.since / 1000,
    evidence: oneLine(verdict.evidence),
    certain: verdict.certain,
    pid: presence.pid ?? null,
    pane: cleanOrNull(presence.pane?.id),
    pane_address: cleanOrNull(presence.pane?.address),
    complete: state.complete,
    stale: state.stale,
    bad_lines: session.badLines,
    warning: cleanOrNull(session.warning),
  };
}

export function tokensInRow(tokens: Tokens | undefined): Row['tokens'] {
  if (!tokens) return null;
  const { input = null, cached = null, cacheWrite = null, output = null, reasoning = null } = tokens;
  return { input, cached, cache_write: cacheWrite, output, reasoning };
}

function cleanOrNull(value: string | undefined): string | null {
  return value === undefined ? null : clean(value);
}

function activity({ verdict, session: { meta, turn } }: SessionState): string {
  if (verdict.state === 'active') return doing(verdict, meta.cwd);
  if (verdict.state === 'waiting') return `waiting: ${needs(verdict, meta.cwd)}`;
  if (verdict.state === 'error') return 'stopped on an error';
  if (!turn) return 'no prompt yet';
  return turn.phase === 'completed' ? 'finished its turn' : 'stopped in mid-turn';
}

function summarySentence(state: SessionState): string {
  const { verdict, session } = state;
  const detail =
    verdict.state === 'error'
      ? verdict.error
      : session.turn?.phase === 'completed' && verdict.state !== 'active' && verdict.state !== 'waiting'
        ? session.lastReply
        : undefined;
  const words = clip(
    oneLine(`${activity(state)}${detail ? `: ${detail.slice(0, 2 * MAX_SUMMARY_CHARS)}` : ''}`),
    MAX_SUMMARY_CHARS,
  );
  return `${words.charAt(0).toUpperCase()}${words.slice(1)}${/[.!?…]$/.test(words) ? '' : '.'}`;
}
