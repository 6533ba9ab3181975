import { format } from 'date-fns/format';
import { parseISO } from 'date-fns/parseISO';
import { isPeriod } from '../../features/history/usage/groupings.ts';
import { sizeOf, type UsageGroup, type UsageReport } from '../../features/history/usage/report.ts';
import type { SessionState } from '../../session/state.ts';
import { counted } from '../../text/counts.ts';
import { Clock, hoursAndMinutes } from '../clock.ts';
import { type RowCell, cut, joinCells, type Line, span, type Style, widthOf } from '../line.ts';
import { dollars, roughly } from '../numbers.ts';
import { wrap } from '../wrap.ts';
import { shortId } from './ids.ts';
import { limitLines } from './spending.ts';

const EIGHTHS = ' ▏▎▍▌▋▊▉';
const MIN_BAR_WIDTH = 6;
const MAX_BAR_WIDTH = 20;
const MIN_LABEL_WIDTH = 10;
const MAX_LABEL_WIDTH = 60;
const COLUMN_GAP = 2;
const PERIOD_FORMATS = { day: 'EEE MMM d', week: 'MMM d', month: 'MMM y' };

interface UsageColumn {
  head: string;
  text: (group: UsageGroup) => string;
}

const SESSIONS: UsageColumn = { head: 'SESSIONS', text: ({ sessions }) => String(sessions.size) };
const INPUT: UsageColumn = { head: 'INPUT', text: ({ tokens }) => amount(tokens?.input) };
const OUTPUT: UsageColumn = { head: 'OUTPUT', text: ({ tokens }) => amount(tokens?.output) };
const CACHED: UsageColumn = {
  head: 'CACHED',
  text: ({ tokens: { input, cached } = {} }) =>
    input && cached !== undefined ? `${Math.round((100 * cached) / input)}%` : '',
};
const COST: UsageColumn = {
  head: 'COST',
  text: ({ usd, unpricedSessions: { size } }) =>
    usd === undefined ? (size > 0 ? 'no price' : '') : `${size > 0 ? '≥' : ''}${dollars(usd)}`,
};
const WAITED: UsageColumn = {
  head: 'WAITED FOR YOU',
  text: ({ waitedMs }) => (waitedMs === undefined ? '' : hoursAndMinutes(waitedMs)),
};

const amount = (tokens: number | undefined): string => (tokens === undefined ? '' : roughly(tokens));

interface UsageLayout {
  width: number;
  configFile: string;
  now: number;
}

/** `withLimits` are the sessions from which the rate limits are forecast. */
export function usageLines(
  report: UsageReport,
  withLimits: readonly SessionState[],
  { width, configFile, now }: UsageLayout,
): Line[] {
  if (report.total.sessions.size === 0)
    return wrap(
      'No usage in this period. --since all looks further back; fleetwatch doctor says where it looks.',
      width,
    );
  const limits = limitLines(withLimits, new Clock(now), 'long').flatMap((line) =>
    widthOf(line) <= width ? [line] : wrap(line.map(({ text }) => text).join(''), width, { hangs: true }),
  );
  const sections = [tableLines(report, width), notes(report, configFile).flatMap((note) => wrap(note, width)), limits];
  return sections.filter(({ length }) => length > 0).flatMap((lines, index) => (index > 0 ? [[], ...lines] : lines));
}

function tableLines(report: UsageReport, width: number): Line[] {
  const { by, groups, total } = report;
  const labels = labelsOf(report);
  const head = by === 'week' ? 'WEEK OF' : by.toUpperCase();
  const columnWidth = ({ head, text }: UsageColumn): number =>
    [total, ...groups].reduce((most, group) => Math.max(most, text(group).length), head.length);
  const used = (columns: UsageColumn[]): number =>
    columns.reduce((sum, column) => sum + COLUMN_GAP + columnWidth(column), 0);
  const wanted = Math.min(
    MAX_LABEL_WIDTH,
    labels.reduce((most, label) => Math.max(most, span(label).width), head.length),
  );

  let columns = [
    ...(by === 'session' ? [] : [SESSIONS]),
    INPUT,
    CACHED,
    OUTPUT,
    COST,
    ...(total.waitedMs === undefined ? [] : [WAITED]),
  ];
  for (const spare of [CACHED, SESSIONS, WAITED, OUTPUT])
    if (used(columns) + Math.min(wanted, MIN_LABEL_WIDTH) > width)
      columns = columns.filter((column) => column !== spare);
  const labelWidth = Math.min(
    wanted,
    Math.max(MIN_LABEL_WIDTH, width - used(columns) - 1 - MIN_BAR_WIDTH),
    width - used(columns),
  );
  const barWidth = Math.min(MAX_BAR_WIDTH, width - used(columns) - labelWidth - 1);
  const widths = columns.map(columnWidth);

  // Where nothing has a price, the bars show tokens.
  const measure = (group: UsageGroup): number => (total.usd ? (group.usd ?? 0) : sizeOf(group.tokens));
  const most = groups.reduce((largest, group) => Math.max(largest, measure(group)), 0);
  function row(label: string, texts: string[], style: Style, share = 0): Line {
    const cells = columns.flatMap((column, index): RowCell[] => [
      { line: [span(texts[index]!, style)], width: widths[index]!, gap: COLUMN_GAP, alignRight: true },
      ...(column === COST && barWidth >= MIN_BAR_WIDTH
        ? [{ line: [span(bar(share * barWidth), 'busy')], width: barWidth, gap: 1 }]
        : []),
    ]);
    return cut(joinCells([{ line: [span(label, style)], width: labelWidth }, ...cells]), width);
  }
  const textsOf = (group: UsageGroup): string[] => columns.map(({ text }) => text(group));
  return [
    row(
      head,
      columns.map(({ head }) => head),
      'faint',
    ),
    ...groups.map((group, index) => row(labels[index]!, textsOf(group), 'plain', most && measure(group) / most)),
    row('total', textsOf(total), 'strong'),
  ];
}

function labelsOf({ by, groups }: UsageReport): string[] {
  const years = new Set(groups.map(({ key }) => key.slice(0, 4)));
  return groups.map(({ key, session }) => {
    if (session) return [shortId(key), session.vendor, session.project].join(' ');
    if (!isPeriod(by)) return key || 'unknown';
    return format(parseISO(key), PERIOD_FORMATS[by] + (years.size > 1 && by !== 'month' ? ' y' : ''));
  });
}

function bar(cells: number): string {
  const eighths = Math.max(cells > 0 ? 1 : 0, Math.round(cells * 8));
  return '█'.repeat(Math.floor(eighths / 8)) + EIGHTHS.charAt(eighths % 8).trim();
}

function notes({ total, unpricedModels }: UsageReport, configFile: string): string[] {
  const count = total.unpricedSessions.size;
  const models = unpricedModels.map((model) => model || 'an unnamed model').join(', ');
  return [
    ...(count > 0
      ? [
          `${counted(count, 'session')} on ${models} ${count === 1 ? 'has' : 'have'} no price, which the total leaves out. Set one under [prices] in ${configFile}.`,
        ]
      : []),
    ...(total.waitedMs === undefined
      ? []
      : ['Waits are those that transcripts record: questions, plans, and the approvals of agents that log them.']),
  ];
}
