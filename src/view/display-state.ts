import type { SessionState } from '../session/state.ts';
import type { Request, State } from '../session/verdict.ts';
import { chunked } from '../text/chunks.ts';
import { increase } from '../text/counts.ts';
import { span, type Line, type Span, type Style } from './line.ts';

/** The word that the screen uses for a session's state. */
export type DisplayState =
  Request['kind'] | Exclude<State, 'waiting'> | (typeof ALARMS)[number] | 'maybe' | 'new' | 'snoozed' | 'unknown';

/** The concerns that take a row's state word. */
export const ALARMS = ['crashed', 'looping', 'stalled', 'overlap'] as const;

/** In order of attention. */
export const GROUPS = ['waiting', 'error', 'concern', 'new', 'active', 'quiet', 'unknown'] as const;
export type StateGroup = (typeof GROUPS)[number];

export const GROUP_LOOKS: Record<StateGroup, { glyph: string; style: Style }> = {
  waiting: { glyph: '◆', style: 'urgent' },
  error: { glyph: '✗', style: 'bad' },
  concern: { glyph: '!', style: 'warning' },
  new: { glyph: '✓', style: 'good' },
  active: { glyph: '●', style: 'busy' },
  quiet: { glyph: '○', style: 'faint' },
  unknown: { glyph: '?', style: 'faint' },
};

export function displayStateOf({ verdict, stale }: SessionState, isNew = false): DisplayState {
  if (stale) return 'unknown';
  if (verdict.state === 'waiting') return verdict.certain ? (verdict.request?.kind ?? 'approve') : 'maybe';
  return isNew && (verdict.state === 'idle' || verdict.state === 'done') ? 'new' : verdict.state;
}

export function groupOf(display: DisplayState): StateGroup {
  if (display === 'idle' || display === 'done' || display === 'snoozed') return 'quiet';
  if (ALARMS.some((kind) => kind === display)) return 'concern';
  return GROUPS.find((group) => group === display) ?? 'waiting';
}

/** When the session came into its state, on our clock. */
export const sinceOf = (state: SessionState): number => state.verdict.since ?? state.lastActivity;

type GroupCount = readonly [StateGroup, number];

/** Makes a function that counts a list's rows by group: in order of attention, for the groups that occur. */
export function groupCounter<Row>(
  groupsOf: (row: Row) => readonly StateGroup[],
): (rows: readonly Row[]) => GroupCount[] {
  const countChunks = chunked((rows: readonly Row[]) => summed(rows.flatMap(groupsOf).map((group) => [group, 1])));
  return (rows) => summed(countChunks(rows));
}

function summed(parts: readonly GroupCount[]): GroupCount[] {
  const counts = new Map<StateGroup, number>(GROUPS.map((group) => [group, 0]));
  for (const [group, count] of parts) increase(counts, group, count);
  return [...counts].filter(([, count]) => count > 0);
}

type CountWords = (group: StateGroup, count: number) => string;

/** Each count after its group's glyph, as a bare number or in `words`. */
export function groupCounts(counts: readonly GroupCount[], words?: CountWords): Line[] {
  return counts.map(([group, count]) => {
    const { glyph, style } = GROUP_LOOKS[group];
    return [span(words ? `${glyph} ${words(group, count)}` : glyph + count, style)];
  });
}

/** The state's glyph, and any words after it, in the colour of its group. A dismissed error's group is `quiet`. */
export function badge(display: DisplayState, words = '', group = groupOf(display)): Span {
  const { glyph, style } = GROUP_LOOKS[group];
  const hasExited = group === 'quiet' && (display === 'done' || display === 'crashed');
  return span(`${hasExited ? '·' : glyph}${words && ` ${words}`}`, style);
}

export const pointer = (selected: boolean): Line => [span(selected ? '› ' : '  ', 'strong')];
