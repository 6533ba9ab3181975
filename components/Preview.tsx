import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { relativeTo, subjectOf } from '../src/session/describe.ts';
import { hotspots } from '../src/session/reads/hotspots.ts';
import type { SessionState } from '../src/session/state.ts';
import { memoised } from '../src/text/memo.ts';
import { actionText, field } from '../src/view/action.ts';
import { brief, progress } from '../src/view/activity.ts';
import { sinceOf } from '../src/view/display-state.ts';
import { warnings } from '../src/view/facts.ts';
import { outagePassages } from '../src/view/first-run.ts';
import type { Frame } from '../src/view/frame.ts';
import { labelText } from '../src/view/labels.ts';
import { cut, faint, span, type Line } from '../src/view/line.ts';
import type { ListRow } from '../src/view/rows.ts';
import { divideRoom } from '../src/view/window.ts';
import { excerpt, LABEL_WIDTH, type Passage } from '../src/view/wrap.ts';
import { Area, Lines, Padded, Rule, StyledText } from './layout.tsx';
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

/** The selected session, below the table. */
export function Preview({ row, frame, height }: { row: ListRow; frame: Frame; height: number }): ReactElement {
  const { state, name } = row;
  const { fleet, size, clock, summaryOf } = frame;
  const [width, room] = [size.columns - 2 - LABEL_WIDTH, height - 1];
  const host = fleet.hosts.find((other) => other.name === state.host);
  if (host?.outage) {
    const { tries } = host.outage;
    const title = [span(`${host.name} · ${tries} ${tries === 1 ? 'try' : 'tries'} failed`, 'bad')];
    return (
      <>
        <Rule width={size.columns} title={title} />
        <Fields fields={fitFields(outagePassages(host, host.outage), width, room)} />
      </>
    );
  }

  const { session, presence, verdict } = state;
  const { branch } = session.meta;
  const about = [branch !== name.suffix && branch, `${SINCE[verdict.state]} ${clock.moment(sinceOf(state))}`];
  const where = [state.host !== 'local' && state.host, presence.pane && `tmux ${presence.pane.address}`];
  const title = [span(labelText(name), 'strong'), faint(` · ${about.filter(Boolean).join(' · ')}`)];
  const fields = fieldsOf(state, summaryOf(state), width, room > FIELD_ROWS ? Math.ceil((room * 2) / 3) : room);
  const spare = room - fields.flatMap(({ lines }) => lines).length - 1;
  const latest = spare > 1 ? timelineItems(state, clock, { latest: 3 * spare }).slice(-spare) : [];
  return (
    <>
      <Rule width={size.columns} title={title} note={where.filter(Boolean).join(', ')} />
      <Fields fields={fields} />
      {latest.length > 0 && (
        <Box marginTop={1} paddingX={1}>
          <Field label="Lately">
            <Area height={Math.min(spare, heightOf(latest))} keepsEnd>
              {drawBlocks(latest, Math.min(width, MAX_TIMELINE_WIDTH))}
            </Area>
          </Field>
        </Box>
      )}
    </>
  );
}

const Fields = ({ fields }: { fields: readonly WrappedField[] }): ReactElement => (
  <Padded>
    {fields.map(({ label, lines }, index) => (
      <Field key={index} label={label}>
        <Lines lines={lines} />
      </Field>
    ))}
  </Padded>
);

const Field = ({ label = '', children }: { label?: string; children: ReactNode }): ReactElement => (
  <Box flexGrow={1}>
    <Box width={LABEL_WIDTH} flexShrink={0}>
      <StyledText line={[faint(label)]} />
    </Box>
    <Box flexDirection="column" flexGrow={1} flexBasis={0}>
      {children}
    </Box>
  </Box>
);

const fieldsOf = memoised(
  (state: SessionState, summary: string | undefined, width: number, height: number): WrappedField[] => {
    const { session, verdict } = state;
    const wrapping = [
      ...leadFields(state),
      ...field('Summary', summary),
      ...(verdict.certain ? [] : field('Evidence', verdict.evidence)),
      ...field('You said', brief(session.lastPrompt)),
    ];
    const oneLiners = [...planField(state), ...readsField(state), ...warnings(state)];
    const kept = oneLiners.slice(0, Math.max(0, height - wrapping.length - 1));
    return [
      ...fitFields(wrapping, width, height - kept.length),
      ...kept.map(({ label, text }) => ({ label, lines: [cut([span(text)], width)] })),
    ];
  },
);

function leadFields({ verdict: { request, running, error }, session }: SessionState): Passage[] {
  const { cwd } = session.meta;
  if (error) return field('Error', error, 'bad');
  if (request?.action) {
    const { action, reason } = request;
    const label = REQUEST_LABELS[action.type] ?? 'Wants to use';
    return [
      ...field(label, actionText(action, cwd), action.type === 'shell' ? 'strong' : 'plain'),
      ...field('Its reason', reason),
    ];
  }
  if (request) return field('Asks', request.reason);
  return [
    ...field('Under way', running && subjectOf(running, cwd)),
    ...field('It said', session.lastReply?.replace(/\n\s*\n/g, '\n')),
  ];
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
  const files = hotspots(session.reads).slice(0, MAX_HOTSPOTS);
  return field(
    'Reads most',
    files.map(({ path, reads }) => `${relativeTo(session.meta.cwd, path)} ${reads}×`).join(' · '),
  );
}

/** Each passage gets one row. The first gets twice the others' share of the rows that are left. */
function fitFields(passages: readonly Passage[], width: number, height: number): WrappedField[] {
  const shown = passages.slice(0, height);
  const spare = height - shown.length;
  const wanted = shown.map(({ text }) => excerpt(text, width, spare + 1).length - 1);
  const extra = divideRoom(wanted, spare, [0]);
  return shown.map(({ label, text, style }, index) => ({
    label,
    lines: excerpt(text, width, 1 + (extra[index] ?? 0), style),
  }));
}
