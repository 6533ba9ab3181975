import type { SessionState } from '../../session/state.ts';
import type { CallEntry, TimelineEntry } from '../../session/session.ts';
import { badge } from '../badge.ts';
import { duration, timeOfDay, type Clock } from '../clock.ts';
import { textMatcher } from '../find.ts';
import { brief } from '../activity.ts';
import { faint, gap, joined, span, spread, type Line } from '../line.ts';
import { sinceOf, displayStateOf } from '../display-state.ts';
import type { Item, Pane } from './pane.ts';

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
const MILESTONES: Partial<Record<TimelineEntry['kind'], string>> = {
  compaction: 'context compacted',
  interrupted: 'interrupted',
};
const WORD_WIDTH = 7;
const TIME_WIDTH = 6;
const NOTABLE_DURATION = 2000;

export function timelinePane(state: SessionState, clock: Clock, { find = '', latest = Infinity }): Pane {
  const { entryCount } = state.session;
  const timeline = state.session.timeline.slice(-latest);
  const matches = textMatcher(find);
  const runs: { number: number; entries: [TimelineEntry, ...TimelineEntry[]] }[] = [];
  timeline.forEach((entry, index) => {
    if (
      find &&
      !matches(`${WORDS[entry.kind]} ${textOf(entry)} ${entry.call?.outcome ?? ''} ${entry.call?.error ?? ''}`)
    )
      return;
    const run = runs.at(-1)?.entries;
    if (run && isSlice(entry) && isSlice(run[0]) && run[0].text === entry.text) run.push(entry);
    else runs.push({ number: entryCount - timeline.length + index, entries: [entry] });
  });
  const items = runs.map(({ number, entries }): Item => ({
    id: String(number),
    height: entries[0].call?.error ? 2 : 1,
    draw: (width) => entryLines(entries, state, clock, width),
    open: () => ({ kind: 'entries', title: titleOf(entries[0], state, clock), entries }),
  }));
  const whole = entryCount > timeline.length ? `the last ${timeline.length} of ${entryCount}` : `${entryCount} in all`;
  const note = find ? `${runs.length} found` : whole;
  return { section: 'timeline', title: 'Timeline', note, items, rest: items.length - 1 };
}

const isSlice = ({ kind, call }: TimelineEntry): boolean => kind === 'read' && call?.outcome === 'ok';

const textOf = ({ kind, text }: TimelineEntry): string => MILESTONES[kind] ?? text;

function titleOf({ kind, at }: TimelineEntry, state: SessionState, clock: Clock): string {
  return [MILESTONES[kind] ?? WORDS[kind], at && clock.moment(at - state.clockOffset)].filter(Boolean).join(' · ');
}

function entryLines(
  entries: readonly [TimelineEntry, ...TimelineEntry[]],
  state: SessionState,
  clock: Clock,
  width: number,
): Line[] {
  const [entry] = entries;
  const { kind, at, call } = entry;
  const style = kind === 'prompt' ? 'strong' : kind === 'failed' ? 'bad' : kind in MILESTONES ? 'faint' : 'plain';
  const left = [
    faint((at === undefined ? '' : timeOfDay(at - state.clockOffset)).padEnd(TIME_WIDTH)),
    span(WORDS[kind].padEnd(WORD_WIDTH), style === 'plain' ? 'faint' : style),
    span(brief(textOf(entry)), style),
  ];
  const right =
    entries.length > 1 ? [faint(`${entries.length} slices`)] : call ? ending(entry, call, state, clock) : [];
  const error = call?.error ? [[gap(TIME_WIDTH + WORD_WIDTH), span(brief(call.error), 'bad')]] : [];
  return [spread(left, right, width), ...error];
}

function ending({ kind, at }: TimelineEntry, call: CallEntry, state: SessionState, clock: Clock): Line {
  const { outcome, exitCode, endedAt, added, removed } = call;
  if (outcome === undefined) {
    const { request, state: now } = state.verdict;
    if (request?.id === call.id) return [badge(displayStateOf(state), `waiting ${clock.age(sinceOf(state))}`)];
    if (now !== 'active' || state.stale) return [faint('no result')];
    return [badge('active', at === undefined ? 'open' : `open ${clock.age(at - state.clockOffset)}`)];
  }
  if (outcome === 'declined') return [span('declined', 'urgent')];
  const took =
    at !== undefined && endedAt !== undefined && endedAt - at >= NOTABLE_DURATION ? duration(endedAt - at) : '';
  const mark =
    outcome === 'failed'
      ? span(exitCode === undefined || exitCode <= 0 ? '✗ failed' : `✗ exit ${exitCode}`, 'bad')
      : span('✓', 'good');
  const size = kind === 'edit' && outcome === 'ok' ? lineCounts(added, removed) : [];
  return joined([size, took ? [faint(took)] : [], [mark]], gap(1));
}

export function lineCounts(added = 0, removed = 0): Line {
  return added + removed > 0 ? [span(`+${added}`, 'good'), gap(1), span(`-${removed}`, 'bad')] : [];
}
