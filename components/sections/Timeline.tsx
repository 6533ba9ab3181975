import type { ReactElement } from 'react';
import type { CallEntry, TimelineEntry } from '../../src/session/session.ts';
import type { SessionState } from '../../src/session/state.ts';
import { lineCounts } from '../../src/view/action.ts';
import { brief, briefReply } from '../../src/view/activity.ts';
import { duration, timeOfDay, type Clock } from '../../src/view/clock.ts';
import { badge, displayStateOf, sinceOf } from '../../src/view/display-state.ts';
import { textMatcher } from '../../src/view/find.ts';
import { faint, gap, joined, span, type Line } from '../../src/view/line.ts';
import { Spread, StyledText } from '../layout.tsx';
import type { SectionDefinition, SectionItem } from './Section.tsx';

/** One entry, or reads of one file that follow each other and so share a row. */
type EntryRun = [TimelineEntry, ...TimelineEntry[]];

const WORDS: Record<TimelineEntry['kind'], string> = {
  prompt: 'you',
  reply: 'agent',
  shell: 'run',
  read: 'read',
  edit: 'edit',
  search: 'search',
  web: 'web',
  mcp: 'mcp',
  delegate: 'spawn',
  question: 'ask',
  proposal: 'plan',
  other: 'tool',
  compaction: '──────',
  interrupted: '──────',
  failed: 'error',
};
const MILESTONES: Partial<Record<string, string>> = { compaction: 'context compacted', interrupted: 'interrupted' };
const WORD_WIDTH = 7;
const TIME_WIDTH = 6;
const MIN_SHOWN_DURATION_MS = 2000;

export const timelineSection: SectionDefinition = {
  name: 'timeline',
  content({ row: { state }, frame, find }) {
    const { timeline, entryCount } = state.session;
    const items = timelineItems(state, frame.clock, { find });
    const extent =
      entryCount > timeline.length ? `the last ${timeline.length} of ${entryCount}` : `${entryCount} in all`;
    const note = find ? `${items.length} found` : extent;
    return { title: 'Timeline', note, items, restsAt: items.length - 1, showsEmpty: find !== '' };
  },
};

export function timelineItems(
  state: SessionState,
  clock: Clock,
  { find = '', latest = Infinity, hidesBareTools = false },
): SectionItem[] {
  const timeline = state.session.timeline.slice(-latest);
  const matches = textMatcher(find);
  const runs: { number: number; entries: EntryRun }[] = [];
  for (const [index, entry] of timeline.entries()) {
    if (find && !matches([WORDS[entry.kind], textOf(entry), entry.call?.outcome, entry.call?.error].join(' ')))
      continue;
    // All that is known of such a call is a name, such as `TaskCreate`, and that it went well.
    if (hidesBareTools && entry.kind === 'other' && entry.call?.outcome === 'ok') continue;
    const run = runs.at(-1)?.entries;
    if (run && isRead(entry) && isRead(run[0]) && run[0].text === entry.text) run.push(entry);
    else runs.push({ number: state.session.entryCount - timeline.length + index, entries: [entry] });
  }
  return runs.map(({ number, entries }) => ({
    id: String(number),
    height: entries[0].call?.error ? 2 : 1,
    draw: (width) => <TimelineRow entries={entries} state={state} clock={clock} width={width} />,
    open: () => ({ kind: 'entries', title: titleOf(entries[0], state, clock), entries }),
  }));
}

const isRead = ({ kind, call }: TimelineEntry): boolean => kind === 'read' && call?.outcome === 'ok';

const textOf = ({ kind, text }: TimelineEntry): string => MILESTONES[kind] ?? text;

function titleOf({ kind, at }: TimelineEntry, state: SessionState, clock: Clock): string {
  return [MILESTONES[kind] ?? WORDS[kind], at && clock.moment(at - state.clockOffset)].filter(Boolean).join(' · ');
}

type TimelineRowProps = { entries: EntryRun; state: SessionState; clock: Clock; width: number };

function TimelineRow({ entries, state, clock, width }: TimelineRowProps): ReactElement {
  const [entry] = entries;
  const { kind, at, call } = entry;
  const style = kind === 'prompt' ? 'strong' : kind === 'failed' ? 'bad' : kind in MILESTONES ? 'faint' : 'plain';
  const left = [
    faint((at === undefined ? '' : timeOfDay(at - state.clockOffset)).padEnd(TIME_WIDTH)),
    span(WORDS[kind].padEnd(WORD_WIDTH), style === 'plain' ? 'faint' : style),
    span(kind === 'reply' ? briefReply(entry.text) : brief(textOf(entry)), style),
  ];
  const right =
    entries.length > 1 ? [faint(`${entries.length} slices`)] : call ? outcomeLine(entry, call, state, clock) : [];
  return (
    <>
      <Spread left={left} right={right} width={width} />
      {call?.error ? <StyledText line={[gap(TIME_WIDTH + WORD_WIDTH), span(brief(call.error), 'bad')]} /> : null}
    </>
  );
}

function outcomeLine({ kind, at }: TimelineEntry, call: CallEntry, state: SessionState, clock: Clock): Line {
  const { outcome, exitCode = 0, added, removed } = call;
  if (outcome === undefined) {
    const { verdict } = state;
    if (verdict.request?.id === call.id) return [badge(displayStateOf(state), `waiting ${clock.age(sinceOf(state))}`)];
    if (verdict.state !== 'active' || state.stale) return [faint('no result')];
    const { startedAt } = call;
    if (startedAt !== undefined && startedAt !== at)
      return [badge('active', `running ${clock.age(startedAt - state.clockOffset)}`)];
    return [badge('active', at === undefined ? 'open' : `open ${clock.age(at - state.clockOffset)}`)];
  }
  if (outcome === 'declined') return [span('declined', 'urgent')];
  const mark = outcome === 'failed' ? span(exitCode > 0 ? `✗ exit ${exitCode}` : '✗ failed', 'bad') : span('✓', 'good');
  const size = kind === 'edit' && outcome === 'ok' ? lineCounts(added, removed) : [];
  return joined([size, timeTaken(at, call), [mark]], gap(1));
}

/** The wait for approval and the run, apart. Where the agent does not say when one became the other, the sum is a bound. */
function timeTaken(at: number | undefined, { startedAt, endedAt }: CallEntry): Line {
  if (at === undefined || endedAt === undefined) return [];
  const shown = (prefix: string, ms: number): string[] => (ms >= MIN_SHOWN_DURATION_MS ? [prefix + duration(ms)] : []);
  const waited = startedAt === undefined ? [] : shown('waited ', startedAt - at);
  const ran = shown(startedAt === undefined ? '≤' : waited.length > 0 ? 'ran ' : '', endedAt - (startedAt ?? at));
  return waited.length + ran.length > 0 ? [faint([...waited, ...ran].join(', '))] : [];
}
