import type { WorkProgress } from '../session/session.ts';
import { type SessionState, withSubagents } from '../session/state.ts';
import { doing, needs } from '../session/describe.ts';
import type { Action, Todo } from '../session/events.ts';
import { classifyOpenAction } from '../session/reads/action.ts';
import { repetition } from '../session/reads/hotspots.ts';
import { oneLine, withoutMarkdown } from '../text/clean.ts';
import { counted } from '../text/counts.ts';
import { memoised } from '../text/memo.ts';
import { cut, faint, gap, joined, span, widthOf, type Line, type Span } from './line.ts';
import type { ListRow } from './rows.ts';
import { timeOfDay } from './clock.ts';
import { ordinal } from './numbers.ts';

const MAX_ROW_TEXT_LENGTH = 600;
const MIN_WIDTH_FOR_BOTH_ENDS = 30;
const MIN_WIDTH_FOR_LONG_MARKS = 50;
const BAR_WIDTH = 4;
const LAST_SEEN = {
  waiting: 'was waiting: ',
  error: 'had failed: ',
  active: 'was active: ',
  idle: 'had finished: ',
  done: 'had finished: ',
};

/** As much of a text as could ever fit on a row, on one line. */
export const brief = (text = ''): string => oneLine(text.slice(0, MAX_ROW_TEXT_LENGTH));

export const briefReply = (text = ''): string => brief(withoutMarkdown(text.slice(0, MAX_ROW_TEXT_LENGTH)));

const activityText = memoised((state: SessionState): string => {
  const { verdict, session, subagents } = state;
  if (verdict.state === 'waiting' || verdict.state === 'error') return brief(needs(verdict, session.meta.cwd));
  if (verdict.error) return brief(`failed: ${verdict.error}`);
  if (verdict.state !== 'active')
    return session.turn?.phase === 'interrupted' ? 'interrupted' : briefReply(session.lastReply);
  const busy = subagents.filter((subagent) => subagent.verdict.state === 'active').length;
  const action = verdict.running ?? (timesRepeated(state) ? latestCall(session) : undefined);
  const running = action && asRead(action, session.meta.cwd);
  return brief(
    `${busy > 0 ? `${counted(busy, 'subagent')} · ` : ''}${doing({ ...verdict, running }, session.meta.cwd)}`,
  );
});

const timesRepeated = memoised(({ verdict, session }: SessionState) =>
  verdict.state === 'active' ? repetition(session.reads, verdict.running, session.meta.cwd) : undefined,
);

/** A command that only shows one file is described as a read of it. */
function asRead(action: Action, cwd: string | undefined): Action {
  const { category, effects } = classifyOpenAction(action, cwd);
  const [only, ...others] = effects;
  return category === 'read' && only?.kind === 'read' && others.length === 0
    ? { type: 'read', path: only.path }
    : action;
}

/** A read is over at once, so a session that is stuck on one is mostly seen thinking. */
function latestCall({ timeline }: SessionState['session']): Action | undefined {
  const entry = timeline.findLast(({ call }) => call);
  return entry && (entry.kind === 'read' ? { type: 'read', path: entry.text } : { type: 'shell', command: entry.text });
}

/** What a session needs, is doing or last said, in at most `width` cells. */
export function activityLine(state: SessionState, width: number): Line {
  const { verdict, stale } = state;
  if (stale)
    return cut([faint(activityText(state) ? LAST_SEEN[verdict.state] + activityText(state) : 'was quiet')], width);
  const times = timesRepeated(state);
  const mark = times === undefined ? [] : [span(` (${ordinal(times)}${width < 30 ? '' : ' time'})`)];
  const text = span(activityText(state), verdict.state === 'error' ? 'bad' : 'plain');
  const room = width - widthOf(mark);
  const isCommand = (verdict.request?.action ?? verdict.running)?.type === 'shell' && mark.length === 0;
  return cut([...(isCommand ? withBothEnds(text, state, room) : cut([text], room)), ...mark], width);
}

/** The end of a long command is often the part that matters, so its middle is cut. */
function withBothEnds(text: Span, { verdict }: SessionState, width: number): Line {
  const action = verdict.request?.action ?? verdict.running;
  if (text.width <= width || width < MIN_WIDTH_FOR_BOTH_ENDS || action?.type !== 'shell') return cut([text], width);
  const end = span(
    Array.from(oneLine(action.command.slice(-MAX_ROW_TEXT_LENGTH)))
      .slice(-Math.floor(width / 3))
      .join(''),
  );
  return [...cut([text], width - end.width), end];
}

/** As `activityLine`, but a concern that has the row's state word takes its place, and the row's marks follow. */
export function rowActivity(row: ListRow, width: number): Line {
  const { state, display, triaged } = row;
  const concern =
    state.concerns.find(({ kind }) => kind === display) ?? triaged.marks.find(({ kind }) => kind === 'question');
  const textIn = (room: number): Line =>
    concern
      ? cut([span(concern.kind === 'question' ? briefReply(concern.text) : brief(concern.text))], room)
      : activityLine(state, room);
  const long = marksOf(row, 'long');
  const fitsWhole = long.length === 0 || widthOf([...textIn(width), ...long]) + 2 <= width;
  const marks = fitsWhole
    ? long
    : cut(width < MIN_WIDTH_FOR_LONG_MARKS ? marksOf(row, 'short') : long, Math.floor(width * 0.6));
  const text = textIn(marks.length > 0 ? width - widthOf(marks) - 2 : width);
  const calmed = triaged.errorDismissed ? text.map((piece) => span(piece.text)) : text;
  return joined([calmed, marks], gap(2));
}

function marksOf({ state, display, attention, triaged }: ListRow, wording: 'long' | 'short'): Line {
  const words = (long: string, short: string): string => (wording === 'short' ? short : long);
  // What an exited session left behind is stated, and no longer coloured, once the user has seen it.
  const isPast = state.verdict.state === 'done' && attention === 'quiet';
  const concerns = [...triaged.alarms.filter(({ kind }) => kind !== display), ...triaged.marks].map(
    ({ kind, text }) => {
      if (kind === 'failing') return span(words('last test run failed', 'tests fail'), isPast ? 'plain' : 'bad');
      if (kind === 'question') return span(words('asks you', 'asks'), isPast ? 'plain' : 'urgent');
      return span(kind === 'context' ? words(text, text.replace('context', 'ctx')) : `! ${kind}`, 'warning');
    },
  );
  const hasShell = state.verdict.state === 'idle' && state.presence.signal?.backgroundShell;
  const check = display === 'new' && concerns.length === 0 && wording === 'long' ? latestCheck(state) : undefined;
  const marks = [
    ...concerns,
    ...(check?.passed && check.isCurrent ? [span('tests pass', 'good')] : []),
    ...(hasShell ? [span(words('background shell running', 'bg shell'), 'busy')] : []),
    ...(triaged.snoozedUntil ? [span(`until ${timeOfDay(triaged.snoozedUntil)}`)] : []),
    ...(triaged.muted ? [span('muted')] : []),
  ];
  return joined(
    marks.map((mark) => [mark]),
    gap(wording === 'short' ? 1 : 2),
  );
}

/** The last test or build run of a session or its subagents. It `isCurrent` if it came after their edits and `lastWriteAt`. */
export function latestCheck(
  state: SessionState,
  lastWriteAt = 0,
): (WorkProgress['lastCheck'] & { isCurrent: boolean }) | undefined {
  const family = withSubagents([state]).map(({ session }) => session.progress);
  const [check] = family.flatMap(({ lastCheck }) => lastCheck ?? []).sort((a, b) => (b.at ?? 0) - (a.at ?? 0));
  const lastEditAt = Math.max(lastWriteAt, ...family.map(({ edits }) => edits.at(-1)?.at ?? 0));
  return check && { ...check, isCurrent: (check.at ?? 0) >= lastEditAt };
}

function countTodos(todos: readonly Todo[]): { done: number; all: number } {
  const rest = todos.at(-1)?.standsFor;
  const own = rest ? todos.slice(0, -1) : todos;
  const done = own.filter(({ status }) => status === 'completed').length;
  return { done: done + (rest?.completed ?? 0), all: own.length + (rest?.count ?? 0) };
}

export function progress(todos: readonly Todo[]): string {
  const { done, all } = countTodos(todos);
  return `${done}/${all}`;
}

/** Full only when all is done, and empty only when nothing is. */
export function progressBar(todos: readonly Todo[]): string {
  const { done, all } = countTodos(todos);
  const cells = Math.max(Math.min(done, 1), Math.round((done / all) * BAR_WIDTH));
  return '■'.repeat(done < all ? Math.min(cells, BAR_WIDTH - 1) : cells).padEnd(BAR_WIDTH, '□');
}
