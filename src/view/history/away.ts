import type { AwaySummary, FleetEvent } from '../../features/away/events.ts';
import { counted } from '../../text/counts.ts';
import { briefReply } from '../activity.ts';
import { type Clock, hoursAndMinutes, timeOfDay } from '../clock.ts';
import type { Frame } from '../frame.ts';
import { labelText } from '../../session/labels.ts';
import { cut, faint, firstFitting, fit, gap, type Line, span, type Style } from '../line.ts';
import type { ListRow } from '../rows.ts';

const EVENT_LOOKS: Record<FleetEvent['kind'], [word: string, style: Style]> = {
  prompted: ['you said', 'plain'],
  finished: ['finished', 'good'],
  interrupted: ['stopped', 'plain'],
  failed: ['failed', 'bad'],
  crashed: ['crashed', 'bad'],
  waited: ['waited', 'urgent'],
};
const BAR_WIDTH = 12;
const WORD_WIDTH = 14;
const MAX_LABEL_WIDTH = 24;

/** Under the header: how a search stands, or else what happened while the user was away. */
export function historyLines({ search, absence, rows, clock, size }: Frame): Line[] {
  const { done, gaps = [] } = search ?? {};
  if (done !== undefined)
    return [
      cut(
        [faint(' searching whole transcripts '), span('█'.repeat(done * BAR_WIDTH).padEnd(BAR_WIDTH, '░'), 'busy')],
        size.columns,
      ),
    ];
  if (gaps.length > 0) return [cut([span(` ! ${gaps.join('; ')}`, 'bad')], size.columns)];
  return absence
    ? [absenceLine(absence, rows.filter(({ wasCutOff }) => wasCutOff).length, clock, size.columns - 1)]
    : [];
}

/** Such as `since you left at 13:40: 2 finished, 1 crashed; 2 agents waited 19m for you`. */
function absenceLine(summary: AwaySummary, cutOff: number, clock: Clock, width: number): Line {
  const { since, waited, waitedMs } = summary;
  const counts = (['finished', 'failed', 'crashed'] as const)
    .filter((kind) => summary[kind] > 0)
    .map((kind) => `${summary[kind]} ${kind}`);
  const wording = (opening: string, wait: string, reboot: string, key = ''): Line => {
    const parts = [counts.join(', '), waited > 0 ? wait : '', cutOff > 0 ? reboot : ''];
    return [span(` ${opening} ${clock.moment(since)}: ${parts.filter(Boolean).join('; ')}`), faint(key)];
  };
  const long = [
    `${counted(waited, 'agent')} waited ${hoursAndMinutes(waitedMs)} for you`,
    `a reboot cut off ${cutOff} (/@reboot)`,
  ] as const;
  const short = [`${waited} waited`, `${cutOff} @reboot`] as const;
  const wordings = [
    wording('since you left at', ...long, '   t events'),
    wording('since', ...long),
    wording('since', ...short),
  ];
  return cut(firstFitting(wordings, width), width);
}

/** One line for each event, with a line for each new day and one where the user left. */
export function eventLines(
  events: readonly FleetEvent[],
  rows: readonly ListRow[],
  leftAt: number | undefined,
  width: number,
): Line[] {
  if (events.length === 0) return [[span('Nothing has happened in the sessions that are listed.')]];
  const labels = new Map(
    rows.map(({ state, name }) => [state.key, labelText(name) + (state.host === 'local' ? '' : `@${state.host}`)]),
  );
  const longest = [...labels.values()].reduce((most, label) => Math.max(most, span(label).width), 0);
  const labelWidth = Math.min(longest, MAX_LABEL_WIDTH, Math.floor(width / 4));
  const dayOf = (at = NaN): string => new Date(at).toDateString();

  return events.flatMap(({ key, kind, at, until, text }, index) => {
    const before = events[index - 1]?.at;
    const [word, style] = EVENT_LOOKS[kind];
    const what =
      kind !== 'waited' ? word : until === undefined ? 'is waiting' : `${word} ${hoursAndMinutes(until - at)}`;
    const line = [
      faint(`${timeOfDay(at)}  `),
      ...fit([span(labels.get(key) ?? '', 'strong')], labelWidth),
      gap(2),
      ...fit([span(what, style)], WORD_WIDTH),
      gap(1),
      span(kind === 'finished' ? briefReply(text) : text),
    ];
    return [
      ...(leftAt !== undefined && at > leftAt && (before ?? -Infinity) <= leftAt
        ? [[span(`── you left at ${timeOfDay(leftAt)} ──`, 'strong')]]
        : []),
      ...(dayOf(at) === dayOf(before) ? [] : [[faint(dayOf(at))]]),
      cut(line, width),
    ];
  });
}
