import { format } from 'date-fns/format';
import type { AuditReport } from '../../features/history/audit/report.ts';
import { BYTES_PER_TOKEN } from '../../session/reads/hotspots.ts';
import { counted } from '../../text/counts.ts';
import { faint, fitRight, gap, span, type Line } from '../line.ts';
import { byteSize, roughly } from '../numbers.ts';
import { wrap } from '../wrap.ts';
import { hintLines } from './hints.ts';
import { causeTable, fileTable, outputTable, percent } from './tables.ts';

export function auditLines(report: AuditReport, width: number, canShow: boolean): Line[] {
  const sections = [
    wrap(heading(report), width),
    verdict(report).flatMap((text) => wrap(text, width, { style: 'strong' })),
    outputTable(report, width),
    causeTable(report, width),
    fileTable(report, width),
    hintLines(report, canShow),
    unclearLines(report, width),
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? [[], ...lines] : lines));
}

function heading({ period, sessions, sessions_by_vendor, hosts }: AuditReport): string {
  const vendors = Object.entries(sessions_by_vendor).map(([vendor, count]) => `${vendor} ${count}`);
  return [
    period ? `Read audit, ${dates(period.from * 1000, period.to * 1000)}` : 'Read audit',
    `${counted(sessions, 'session')}${sessions > 0 ? ` (${vendors.join(', ')})` : ''}`,
    ...(hosts.length > 0 ? [hosts.join(', ')] : []),
  ].join(' · ');
}

function dates(from: number, to: number): string {
  const same = (pattern: string): boolean => format(from, pattern) === format(to, pattern);
  if (!same('y')) return `${format(from, 'd MMM y')} to ${format(to, 'd MMM y')}`;
  if (same('d MMM')) return format(to, 'd MMM');
  return `${format(from, same('MMM') ? 'd' : 'd MMM')} to ${format(to, 'd MMM')}`;
}

function verdict({
  sessions,
  file_reads,
  read_bytes,
  repeat_reads,
  repeat_bytes,
  repeat_tokens,
}: AuditReport): string[] {
  if (sessions === 0)
    return ['No sessions to audit. --since all looks further back; fleetwatch doctor says where it looks.'];
  if (file_reads === 0) return ['Your agents read no files.'];
  if (repeat_reads === 0) return [`Your agents read ${byteSize(read_bytes)}, and none of it was a repeat.`];
  return [
    `${percent(repeat_bytes, read_bytes)} of what your agents read was a repeat of lines they had already read, unchanged:`,
    `${byteSize(repeat_bytes)} of ${byteSize(read_bytes)}, about ${roughly(repeat_tokens)} tokens (estimated at ${BYTES_PER_TOKEN} bytes a token).`,
  ];
}

function unclearLines({ unclear_calls: count, unclear_commands: commands }: AuditReport, width: number): Line[] {
  if (count === 0) return commands ? wrap('No shell command had an unclear target.', width) : [];
  const sentence = `Not counted: ${counted(count, 'shell command')} whose target file was unclear`;
  if (!commands) return wrap(`${sentence} (--unclear lists them).`, width);
  const unlisted = count - commands.reduce((sum, [, times]) => sum + times, 0);
  return [
    ...wrap(`${sentence}:`, width),
    ...commands.map(([command, times]) => [...fitRight([faint(`${times}×`)], 7), gap(2), span(command)]),
    ...(unlisted > 0 ? [[faint(`  and ${unlisted} more, past the number that is kept`)]] : []),
  ];
}
