// What is going wrong in a session, beyond its state. docs/states.md gives each kind's rule.
import { isWithin } from '../shell/paths.ts';
import { oneLine } from '../text/clean.ts';
import { doing } from './describe.ts';
import { finishedAt } from './finish.ts';
import { LOOP_LENGTH_CALLS } from './progress.ts';
import { runningCall } from './request.ts';
import { type Concern, type SessionState, withSubagents } from './state.ts';
import { contextPercent } from './usage.ts';

export interface ConcernContext {
  /** On our clock. */
  now: number;
  stalledAfterMs: number;
  /** The open sessions on the same host. */
  open: readonly SessionState[];
  /** What the dashboard calls a session. */
  labelOf: (state: SessionState) => string;
  /** By key, when a session was last seen to stop waiting. */
  answeredAt?: ReadonlyMap<string, number>;
}

export const DEFAULT_STALLED_AFTER_MS = 10 * 60_000;
/** Two edits of one file overlap while both are this recent. */
const OVERLAP_MS = 30 * 60_000;
/** The fifth identical result. Ordinary work runs a failing test two or three times while it looks for the cause. */
const LOOP_REPEATS = 4;
const FULL_CONTEXT_PERCENT = 85;
const SCRATCH_FOLDER = /^(\/private)?\/(tmp|dev|var\/(tmp|folders))\//;
/** Each agent that builds clears and writes these, and nobody's work is lost by it. */
const BUILD_OUTPUT = /\/(node_modules|dist|build|target|coverage|\.next|__pycache__)$/;

/** Whether a concern calls for the user to look now. The others are marks on a row. */
export function needsAttention({ kind }: Concern): boolean {
  return kind === 'crashed' || kind === 'looping' || kind === 'stalled' || kind === 'overlap';
}

/** A top-level session's concerns, its subagents' included, most serious first. Pure: no I/O and no clock of its own. */
export function decideConcerns(state: SessionState, context: ConcernContext): Concern[] {
  const rules = [crashed, looping, stalled, overlap, fullContext, failing, question];
  return rules.flatMap((rule) => rule(state, context) ?? []);
}

/** When time alone could next change this session's concerns. */
export function nextConcernChange(state: SessionState, context: ConcernContext): number {
  const { now, stalledAfterMs } = context;
  const expiries = recentEdits(state, now).map(({ at }) => at + OVERLAP_MS);
  const stallsAt = state.verdict.state === 'active' ? quietSince(state, context) + stalledAfterMs : Infinity;
  return Math.min(...expiries, stallsAt > now ? stallsAt : Infinity);
}

/** An interrupt closes the turn in the transcript. Where it does not, the adapter says that the agent was at rest. */
function crashed({ session, presence, verdict, lastActivity }: SessionState): Concern | undefined {
  const diedInTurn = presence.holder === 'nobody' && session.turn?.phase === 'started' && verdict.state === 'done';
  if (!diedInTurn || presence.signal?.activity === 'resting' || session.meta.parent !== undefined) return undefined;
  const running = runningCall(session)?.action;
  const during = running ? `, ${doing({ ...verdict, running }, session.meta.cwd)}` : '';
  return { kind: 'crashed', text: `stopped in mid-turn${during}`, since: lastActivity };
}

function looping(state: SessionState): Concern | undefined {
  for (const { session, verdict, clockOffset, lastActivity } of withSubagents([state])) {
    if (verdict.state !== 'active' && verdict.state !== 'waiting') continue;
    const { attempts, calls } = session.progress;
    const loops = attempts.filter(
      ({ repeats, lastCall }) => repeats >= LOOP_REPEATS && calls - lastCall < LOOP_LENGTH_CALLS,
    );
    const [loop] = loops.sort((a, b) => Number(b.failed) - Number(a.failed) || b.repeats - a.repeats);
    if (!loop || session.turn?.phase !== 'started') continue;
    const [subject, times] = [oneLine(loop.subject), loop.repeats + 1];
    const text = loop.failed
      ? `${subject} has failed the same way ${times} times`
      : `the same read ${times} times: ${subject}`;
    return { kind: 'looping', text, since: (loop.repeatingSince ?? lastActivity + clockOffset) - clockOffset };
  }
  return undefined;
}

function stalled(state: SessionState, context: ConcernContext): Concern | undefined {
  const since = quietSince(state, context);
  if (state.verdict.state !== 'active' || context.now - since < context.stalledAfterMs) return undefined;
  const runsCommand = withSubagents([state]).some(
    ({ verdict: { running } }) => running?.type === 'shell' || (running?.type === 'other' && running.name === 'script'),
  );
  const text = `silent while ${doing(state.verdict, state.session.meta.cwd)}`;
  return runsCommand ? undefined : { kind: 'stalled', text, since };
}

/** An approval writes no record, so the time that a person took over it must not count as silence. */
function quietSince({ key, lastActivity, verdict }: SessionState, { answeredAt }: ConcernContext): number {
  return Math.max(lastActivity, verdict.since ?? 0, answeredAt?.get(key) ?? 0);
}

/** Paths are absolute, so the same file in two worktrees is two paths. */
function overlap(state: SessionState, { now, open, labelOf }: ConcernContext): Concern | undefined {
  const own = state.verdict.state === 'done' ? [] : recentEdits(state, now);
  if (own.length === 0) return undefined;
  const { cwd = '/' } = state.session.meta;
  for (const other of open.filter(({ key }) => key !== state.key)) {
    const theirs = new Set(recentEdits(other, now).map(({ path }) => path));
    // An agent keeps notes and plans in its home, but may keep worktrees there too.
    const inCheckout = (path: string): boolean =>
      (!isWithin(path, state.home) || isWithin(cwd, state.home)) &&
      (!SCRATCH_FOLDER.test(path) || isWithin(path, cwd) || isWithin(path, other.session.meta.cwd ?? cwd));
    const shared = own.filter(({ path }) => theirs.has(path) && inCheckout(path) && !BUILD_OUTPUT.test(path));
    const [first] = shared;
    if (!first) continue;
    const file = isWithin(first.path, cwd) ? first.path.slice(cwd.length + 1) : first.path;
    const files = shared.length > 1 ? `${file} and ${shared.length - 1} more` : file;
    const since = Math.max(first.at, recentEdits(other, now).find(({ path }) => path === first.path)?.at ?? 0);
    return { kind: 'overlap', text: `editing ${files}, and so is ${labelOf(other)}`, since };
  }
  return undefined;
}

/** With times on our clock. */
function recentEdits(state: SessionState, now: number): { path: string; at: number }[] {
  const edits = withSubagents([state]).flatMap(({ session }) => session.progress.edits);
  const latest = new Map(edits.map(({ path, at }) => [path, { path, at: at - state.clockOffset }]));
  return [...latest.values()].filter(({ at }) => now - at < OVERLAP_MS);
}

function fullContext({ session, verdict, lastActivity }: SessionState): Concern | undefined {
  const percent = contextPercent(session) ?? 0;
  if (verdict.state === 'done' || percent < FULL_CONTEXT_PERCENT) return undefined;
  return { kind: 'context', text: `context ${percent}%`, since: lastActivity };
}

function failing(state: SessionState): Concern | undefined {
  const { lastCheck: check, promptedTurn = 0 } = state.session.progress;
  if (!hasFinished(state) || !check || check.passed || check.turn < promptedTurn) return undefined;
  return { kind: 'failing', text: `last run failed: ${oneLine(check.command)}`, since: state.verdict.since ?? 0 };
}

function question(state: SessionState): Concern | undefined {
  const text = state.session.progress.question;
  return text && hasFinished(state) ? { kind: 'question', text, since: state.verdict.since ?? 0 } : undefined;
}

function hasFinished(state: SessionState): boolean {
  return finishedAt(state) !== undefined;
}
