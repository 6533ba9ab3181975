import type { SessionState } from '../session/state.ts';
import { relativeTo, subjectOf } from '../session/describe.ts';
import { hotspots } from '../session/reads/hotspots.ts';
import { memoised } from '../text/memo.ts';
import { actionText, field } from './action.ts';
import { warnings } from './detail/request.ts';
import { timelinePane } from './detail/timeline.ts';
import type { Frame } from './frame.ts';
import { brief, progress } from './activity.ts';
import { cut, faint, filled, rule, span, type Line } from './line.ts';
import { labelText } from './labels.ts';
import { outagePassages } from './outage.ts';
import type { ListRow } from './rows.ts';
import { sinceOf } from './display-state.ts';
import { divideRoom } from './window.ts';
import { besideLabel, excerpt, indented, labelled, type Passage } from './wrap.ts';

const ASKS = { shell: 'Wants to run', edit: 'Wants to edit', question: 'Asks', proposal: 'Its plan' };
const SINCE = {
  waiting: 'waiting since',
  error: 'failed at',
  active: 'active since',
  idle: 'idle since',
  done: 'ended',
};
const HOTTEST = 3;
/** With more room than this, the latest of the timeline shows too. */
const FIELDS_HEIGHT = 9;
const MAX_TIMELINE_WIDTH = 140;

/** The selected session below the table, under a rule of its own, in exactly `height` lines. */
export function drawPreview(
  { state, name }: ListRow,
  { fleet, size, clock, summaryOf }: Frame,
  height: number,
): Line[] {
  const width = size.columns - 2;
  const host = fleet.hosts.find(({ name: other }) => other === state.host);
  if (host?.outage) {
    const { tries } = host.outage;
    const title = span(`${host.name} · ${tries} ${tries === 1 ? 'try' : 'tries'} failed`, 'bad');
    const lines = squeezed(outagePassages(host, host.outage), width, height - 1);
    return filled([rule(size.columns, [title]), ...indented(lines)], height);
  }

  const { session, presence, verdict } = state;
  const { branch } = session.meta;
  const about = [branch !== name.suffix && branch, `${SINCE[verdict.state]} ${clock.moment(sinceOf(state))}`].filter(
    Boolean,
  );
  const where = [state.host !== 'local' && state.host, presence.pane && `tmux ${presence.pane.address}`];
  const title = [span(labelText(name), 'strong'), faint(about.map((text) => ` · ${text}`).join(''))];

  const room = height - 1;
  const lines = fieldLines(state, summaryOf(state), width, room > FIELDS_HEIGHT ? Math.ceil((room * 2) / 3) : room);
  const spare = room - lines.length - 1;
  const timelineWidth = Math.min(besideLabel(width), MAX_TIMELINE_WIDTH);
  const latest = spare > 1 ? timelinePane(state, clock, { latest: 3 * spare }).items.slice(-spare) : [];
  const lately = latest.flatMap((item) => item.draw(timelineWidth)).slice(-spare);
  const body = [...lines, [], ...lately.map((line, index) => labelled(index === 0 ? 'Lately' : '', line))];
  return filled([rule(size.columns, title, where.filter(Boolean).join(', ')), ...indented(body)], height);
}

const fieldLines = memoised((state: SessionState, summary: string | undefined, width: number, height: number) => {
  const { session, verdict } = state;
  const wrapping = [
    ...lead(state),
    ...field('Summary', summary),
    ...(verdict.certain ? [] : field('Evidence', verdict.evidence)),
    ...field('You said', brief(session.lastPrompt)),
  ];
  const single = [...planField(state), ...readsField(state), ...warnings(state)];
  const kept = single.slice(0, Math.max(0, height - wrapping.length - 1));
  return [
    ...squeezed(wrapping, width, height - kept.length),
    ...kept.map(({ label = '', text }) => cut(labelled(label, [span(text)]), width)),
  ];
});

function lead({ verdict, session }: SessionState): Passage[] {
  const { cwd } = session.meta;
  const { request, running, error } = verdict;
  if (error) return field('Error', error, 'bad');
  if (request?.action) {
    const { action, reason } = request;
    const text = actionText(action, cwd);
    const label = Object.entries(ASKS).find(([type]) => type === action.type)?.[1] ?? 'Wants to use';
    return [...field(label, text, action.type === 'shell' ? 'strong' : 'plain'), ...field('Its reason', reason)];
  }
  if (request) return field('Asks', request.reason);
  const underWay = running ? field('Under way', subjectOf(running, cwd)) : [];
  return [...underWay, ...field('It said', session.lastReply?.replace(/\n\s*\n/g, '\n'))];
}

function planField({ session: { todos } }: SessionState): Passage[] {
  if (todos.length === 0) return [];
  const left = todos.filter(({ status }) => status !== 'completed');
  const current = left.find(({ status }) => status === 'in_progress') ?? left[0];
  const next = left.find((todo) => todo !== current);
  const text = current ? `▸ ${brief(current.text)}${next ? `      then: ${brief(next.text)}` : ''}` : '✓ all done';
  return field(`Plan ${progress(todos)}`, text);
}

function readsField({ session }: SessionState): Passage[] {
  const hottest = hotspots(session.reads).slice(0, HOTTEST);
  return field(
    'Reads most',
    hottest.map(({ path, reads }) => `${relativeTo(session.meta.cwd, path)} ${reads}×`).join(' · '),
  );
}

/** Each passage gets a line, and the first has the first claim on the rest. */
function squeezed(passages: readonly Passage[], width: number, height: number): Line[] {
  const shown = passages.slice(0, height);
  const draw = ({ text, style }: Passage, most: number): Line[] => excerpt(text, besideLabel(width), most, style);
  const drafts = shown.map((passage) => draw(passage, height - shown.length + 1));
  const extra = divideRoom(
    drafts.map(({ length }) => length - 1),
    height - shown.length,
    [0],
  );
  return shown.flatMap((passage, index) => {
    const most = 1 + (extra[index] ?? 0);
    const lines = drafts[index]?.length === most ? drafts[index] : draw(passage, most);
    return lines.map((line, row) => labelled(row === 0 ? (passage.label ?? '') : '', line));
  });
}
