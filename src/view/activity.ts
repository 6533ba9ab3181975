import type { SessionState } from '../session/state.ts';
import { doing, needs } from '../session/describe.ts';
import type { Action, Todo } from '../session/events.ts';
import { classifyOpenAction } from '../session/reads/action.ts';
import { repetition } from '../session/reads/hotspots.ts';
import { oneLine } from '../text/clean.ts';
import { counted } from '../text/counts.ts';
import { memoised } from '../text/memo.ts';
import { cut, faint, span, widthOf, type Line } from './line.ts';
import { ordinal } from './numbers.ts';

const MAX_ROW_TEXT_LENGTH = 600;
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

/** A reply's opening, without the marks of Markdown that only clutter a row. */
const withoutMarkdown = (text = ''): string => brief(text.slice(0, MAX_ROW_TEXT_LENGTH).replace(/\*\*|`+|^#+ /gm, ''));

const activityText = memoised((state: SessionState): string => {
  const { verdict, session, subagents } = state;
  if (verdict.state === 'waiting' || verdict.state === 'error') return brief(needs(verdict, session.meta.cwd));
  if (verdict.error) return brief(`failed: ${verdict.error}`);
  if (verdict.state !== 'active')
    return session.turn?.phase === 'interrupted' ? 'interrupted' : withoutMarkdown(session.lastReply);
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
  const mark = times === undefined ? [] : [faint(` (${ordinal(times)}${width < 30 ? '' : ' time'})`)];
  const text = span(activityText(state), verdict.state === 'error' ? 'bad' : 'plain');
  return cut([...cut([text], width - widthOf(mark)), ...mark], width);
}

const completed = (todos: readonly Todo[]): number => todos.filter(({ status }) => status === 'completed').length;

export const progress = (todos: readonly Todo[]): string => `${completed(todos)}/${todos.length}`;

/** Full only when all is done, and empty only when nothing is. */
export function progressBar(todos: readonly Todo[]): string {
  const done = completed(todos);
  const cells = Math.max(Math.min(done, 1), Math.round((done / todos.length) * BAR_WIDTH));
  return '■'.repeat(done < todos.length ? Math.min(cells, BAR_WIDTH - 1) : cells).padEnd(BAR_WIDTH, '□');
}
