import type { AuditReport, ReportedFile } from '../../features/history/audit/report.ts';
import { CAUSES, isRepeat, type Cause } from '../../session/reads/cause.ts';
import { CATEGORIES, type Category } from '../../shell/command.ts';
import { cut, faint, fit, fitRight, gap, span, type Line } from '../line.ts';
import { byteSize } from '../numbers.ts';
import { pathLine } from '../paths.ts';

const CATEGORY_NAMES: Record<Category, string> = {
  read: 'file reads',
  search: 'searches',
  git: 'git',
  edit: 'edits',
  'build/test': 'builds and tests',
  compound: 'mixed calls, with any reads',
  other: 'other',
};

const CAUSE_NAMES: Record<Cause, string> = {
  first_read: 'first read',
  new_lines: 'lines not read before',
  changed: 'changed since the last read',
  repeat_after_compaction: 'repeat, after a compaction',
  repeat_in_context: 'repeat, still in context',
};

const MAX_FILES = 10;
const MAX_BAR_LENGTH = 30;

interface Share {
  name: string;
  count: number;
  bytes: number;
  wasted?: boolean;
}

export const percent = (part: number, whole: number): string =>
  part > 0 && part < whole / 200 ? '<1%' : `${Math.round((100 * part) / (whole || 1))}%`;

export function outputTable(
  { calls_by_category: calls, bytes_by_category: bytes }: AuditReport,
  width: number,
): Line[] {
  const shares = CATEGORIES.map((key) => ({ name: CATEGORY_NAMES[key], count: calls[key], bytes: bytes[key] }));
  const used = shares.filter(({ count }) => count > 0).sort((a, b) => b.bytes - a.bytes);
  return shareTable('TOOL OUTPUT', 'CALLS', used, width);
}

export function causeTable(
  { reads_by_cause: reads, bytes_by_cause: bytes, file_reads }: AuditReport,
  width: number,
): Line[] {
  const shares = CAUSES.map((key) => ({
    name: CAUSE_NAMES[key],
    count: reads[key],
    bytes: bytes[key],
    wasted: isRepeat(key),
  }));
  return shareTable('WHY EACH FILE WAS READ', 'READS', file_reads > 0 ? shares : [], width);
}

function shareTable(title: string, unit: string, shares: Share[], width: number): Line[] {
  if (shares.length === 0) return [];
  const whole = shares.reduce((sum, { bytes }) => sum + bytes, 0);
  const most = Math.max(1, ...shares.map(({ bytes }) => bytes));
  const nameWidth = Math.min(32, width - 24);
  const barWidth = Math.max(0, Math.min(MAX_BAR_LENGTH, width - nameWidth - 26));
  const widths = [8, 9, 7];
  return [
    [...fit([faint(title)], nameWidth), ...figures([unit, 'SIZE', 'SHARE'], widths, true)],
    ...shares.map(({ name, count, bytes, wasted }) => {
      const cells = Math.round((barWidth * bytes) / most);
      const bar = wasted ? span('░'.repeat(cells), 'bad') : span('█'.repeat(cells), 'busy');
      const texts = [String(count), byteSize(bytes), percent(bytes, whole)];
      return [...fit([span(`  ${name}`)], nameWidth), ...figures(texts, widths), gap(cells > 0 ? 2 : 0), bar];
    }),
  ];
}

export function fileTable({ most_repeated_files: files }: AuditReport, width: number): Line[] {
  if (files.length === 0) return [];
  const widths = [7, 9, 10, 10];
  const nameWidth = Math.max(24, Math.min(47, width - 51));
  const head = figures(['READS', 'REPEATS', 'REPEATED', 'SESSIONS'], widths, true);
  const row = (file: ReportedFile): Line => [
    ...fit([gap(2), ...pathLine(file.name, nameWidth - 2)], nameWidth),
    ...figures([`${file.reads}`, `${file.repeats}`, byteSize(file.repeat_bytes), `${file.sessions}`], widths),
    span(`  ${file.hottest_lines ?? ''}`),
  ];
  return [
    [...fit([faint('MOST REPEATED FILES')], nameWidth), ...head, faint('  HOTTEST LINES')],
    ...files.slice(0, MAX_FILES).map(row),
  ].map((line) => cut(line, width));
}

function figures(texts: string[], widths: number[], isHead = false): Line {
  return texts.flatMap((text, index) => fitRight([isHead ? faint(text) : span(text)], widths[index] ?? 0));
}
