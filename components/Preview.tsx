import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import type { Review } from '../src/features/review/reviews.ts';
import { relativeTo, subjectOf } from '../src/session/describe.ts';
import { hotspots } from '../src/session/reads/hotspots.ts';
import type { HostState, SessionState } from '../src/session/state.ts';
import { memoised } from '../src/text/memo.ts';
import { revealLookAlikes } from '../src/text/look-alikes.ts';
import { actionText, field, replyField } from '../src/view/action.ts';
import { brief, progress } from '../src/view/activity.ts';
import { sinceOf } from '../src/view/display-state.ts';
import { concernFields, warnings } from '../src/view/facts.ts';
import { outagePassages } from '../src/view/first-run.ts';
import type { Frame } from '../src/view/frame.ts';
import { labelText } from '../src/session/labels.ts';
import { cut, faint, span, widthOf, type Line } from '../src/view/line.ts';
import { located } from '../src/view/paths.ts';
import { checkoutSummary } from '../src/view/review.ts';
import type { ListRow } from '../src/view/rows.ts';
import { divideRoom } from '../src/view/window.ts';
import { excerpt, LABEL_WIDTH, type Passage } from '../src/view/wrap.ts';
import { Lines, Rule, StyledText } from './layout.tsx';
import { drawBlocks, heightOf } from './sections/Section.tsx';
import { timelineItems } from './sections/Timeline.tsx';

type WrappedField = { label?: string; lines: Line[] };

const REQUEST_LABELS: Partial<Record<string, string>> = {
  shell: 'Wants to run',
  edit: 'Wants to edit',
  question: 'Asks',
  proposal: 'Its plan',
};
const SINCE = {
  waiting: 'waiting since',
  error: 'failed at',
  active: 'active since',
  idle: 'idle since',
  done: 'ended',
};
const MAX_HOTSPOTS = 3;
/** With more rows than this, the end of the timeline shows too. */
const FIELD_ROWS = 9;
const MAX_TIMELINE_WIDTH = 140;

interface PreviewProps {
  row: ListRow;
  /** A request that a key may answer. It is drawn first, and whole. */
  request?: readonly Line[];
  frame: Frame;
  height: number;
}

/** The selected session, below the table. */
export function Preview({ row, request = [], frame, height }: PreviewProps): ReactElement {
  const { state } = row;
  const { fleet, size, clock, summaryOf } = frame;
  const [width, room] = [size.columns - 2 - LABEL_WIDTH, height - 1 - request.length];
  const host = fleet.hosts.find((other) => other.name === state.host);
  const outage = host?.outage;
  const folder = commandFolder(state, host);
  const fieldRows = room > FIELD_ROWS ? Math.ceil((room * 2) / 3) : room;
  const fields = outage
    ? fitFields(outagePassages(host, outage), width, room)
    : fieldsOf(state, request.length === 0, folder, summaryOf(state), frame.reviewOf?.(state), width, fieldRows);
  const spare = outage ? 0 : room - fields.flatMap(({ lines }) => lines).length - 1;
  const latest = spare > 1 ? timelineItems(state, clock, { latest: 3 * spare, hidesBareTools: true }) : [];
  while (latest.length > 0 && heightOf(latest) > spare) latest.shift();
  const failures = outage && `${state.host} · ${outage.tries} ${outage.tries === 1 ? 'try' : 'tries'} failed`;
  return (
    <>
      <Rule width={size.columns} {...(failures ? { title: [span(failures, 'bad')] } : headingOf(row, clock))} />
      <Box flexDirection="column" paddingX={1}>
        <Lines lines={request} />
      </Box>
      {fields.map(({ label, lines }, index) => (
        <Field key={index} label={label}>
          <Lines lines={lines} />
        </Field>
      ))}
      <Box height={1} />
      <Field label={latest[0] && 'Lately'}>{drawBlocks(latest, Math.min(width, MAX_TIMELINE_WIDTH))}</Field>
    </>
  );
}

function headingOf({ state, name }: ListRow, clock: Frame['clock']): { title: Line; note: string } {
  const { session, presence, verdict } = state;
  const { branch } = session.meta;
  const about = [
    branch !== name.suffix && branch,
    session.meta.title && session.meta.title !== branch && `“${brief(session.meta.title)}”`,
    `${SINCE[verdict.state]} ${clock.moment(sinceOf(state))}`,
  ];
  const where = [state.host !== 'local' && state.host, presence.pane && `tmux ${presence.pane.address}`];
  const title = [span(labelText(name), 'strong'), span(` · ${about.filter(Boolean).join(' · ')}`)];
  return { title, note: where.filter(Boolean).join(', ') };
}

const Field = ({ label = '', children }: { label?: string; children: ReactNode }): ReactElement => (
  <Box paddingX={1}>
    <Box width={LABEL_WIDTH} flexShrink={0}>
      <StyledText line={[faint(label)]} />
    </Box>
    <Box flexDirection="column" flexGrow={1} flexBasis={0}>
      {children}
    </Box>
  </Box>
);

const fieldsOf = memoised(
  (
    state: SessionState,
    withLead: boolean,
    folder: string | undefined,
    summary: string | undefined,
    review: Review | undefined,
    width: number,
    height: number,
  ) => {
    const { session, verdict } = state;
    const wrapping = [
      ...(verdict.request
        ? [...(withLead ? leadFields(state) : []), ...field('In', folder), ...concernFields(state)]
        : [...concernFields(state), ...leadFields(state)]),
      ...field('Summary', summary),
      ...(verdict.certain ? [] : field('Evidence', verdict.evidence)),
      ...field('You said', brief(session.lastPrompt)),
    ];
    const oneLiners = [
      ...planField(state),
      ...field('Changes', review?.checkout && checkoutSummary(review.checkout)),
      ...readsField(state),
      ...warnings(state),
    ]
      .slice(0, Math.max(0, height - wrapping.length - 1))
      .map(({ label, text }) => ({ label, lines: [cut([span(text)], width)] }));
    return [...fitFields(wrapping, width, height - oneLiners.length), ...oneLiners];
  },
);

/** Where a command that waits would run. An answerable request that names some other folder shows that itself. */
function commandFolder(
  { verdict: { request }, session }: SessionState,
  host: HostState | undefined,
): string | undefined {
  if (request?.action?.type !== 'shell') return undefined;
  const { cwd = session.meta.cwd } = request.action;
  return cwd && (!request.answerId || cwd === session.meta.cwd) ? revealLookAlikes(located(cwd, host)) : undefined;
}

function leadFields({ verdict: { request, running, error }, session }: SessionState): Passage[] {
  const { cwd } = session.meta;
  const { action, reason } = request ?? {};
  if (error) return field('Error', error, 'bad');
  if (action) {
    const label = REQUEST_LABELS[action.type] ?? 'Wants to use';
    const style = action.type === 'shell' ? 'strong' : 'plain';
    const text = action.type === 'shell' ? revealLookAlikes(action.command) : actionText(action, cwd);
    const asked = action.type === 'proposal' ? replyField(label, action.text) : field(label, text, style);
    return [...asked, ...field('Its reason', reason)];
  }
  if (request) return field('Asks', reason);
  return [...field('Under way', running && subjectOf(running, cwd)), ...replyField('It said', session.lastReply)];
}

function planField({ session: { todos } }: SessionState): Passage[] {
  if (todos.length === 0) return [];
  const left = todos.filter(({ status }) => status !== 'completed');
  const current = left.find(({ status }) => status === 'in_progress') ?? left[0];
  const next = left.find((todo) => todo !== current);
  const text = current ? `▸ ${brief(current.text)}${next ? `      then: ${brief(next.text)}` : ''}` : '✓ all done';
  return field(`Plan ${progress(todos)}`, text);
}

function readsField({ session: { reads, meta } }: SessionState): Passage[] {
  const files = hotspots(reads).slice(0, MAX_HOTSPOTS);
  return field('Reads most', files.map((file) => `${relativeTo(meta.cwd, file.path)} ${file.reads}×`).join(' · '));
}

/** Each passage gets one row. The first gets twice the others' share of the rows that are left. */
function fitFields(passages: readonly Passage[], width: number, height: number): WrappedField[] {
  const shown = passages.slice(0, height);
  const spare = height - shown.length;
  const wanted = shown.map((passage) => openingOf(passage, width, spare + 1).length - 1);
  const rows = divideRoom(wanted, spare, [0]).map((extra) => 1 + extra);
  return shown.map((passage, at) => ({ label: passage.label, lines: openingOf(passage, width, rows[at] ?? 1) }));
}

function openingOf({ text, style, render }: Passage, width: number, height: number): Line[] {
  if (!render) return excerpt(text, width, height, style);
  const start = text.slice(0, 2 * width * (height + 1));
  const lines = render(start, width).filter((line) => widthOf(line) > 0);
  const isWhole = lines.length <= height && start === text;
  return lines
    .slice(0, height)
    .map((line, row, { length }) => (isWhole || row < length - 1 ? line : cut([...line, span(' …')], width)));
}
