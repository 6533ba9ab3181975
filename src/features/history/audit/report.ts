import { CAUSES, type Cause } from '../../../session/reads/cause.ts';
import { byReads } from '../../../session/reads/files.ts';
import { waste } from '../../../session/reads/hotspots.ts';
import { total, type Tallies, type Tally } from '../../../session/reads/tally.ts';
import { CATEGORIES, type Category } from '../../../shell/command.ts';
import { mostFirst } from '../../../text/counts.ts';
import { hottestPart, type FileTotals } from './files.ts';
import type { Totals } from './totals.ts';

/** What `audit --json` prints, and all that the text report is drawn from. docs/audit.md defines each field. */
export interface AuditReport {
  // The names in headroom's audit.
  sessions: number;
  exec_calls: number;
  calls_by_category: Record<Category, number>;
  bytes_by_category: Record<Category, number>;
  total_output_bytes: number;
  read_calls: number;
  read_bytes: number;
  reads_partial: number;
  rereads_same_path: number;
  distinct_files_read: number;
  reads_over_floor: number;
  read_size_p50: number | null;
  read_size_p90: number | null;
  top_reread_files: [path: string, reads: number][];

  file_reads: number;
  reads_by_cause: Record<Cause, number>;
  bytes_by_cause: Record<Cause, number>;
  repeat_reads: number;
  repeat_bytes: number;
  repeat_tokens: number;
  most_repeated_files: ReportedFile[];
  most_opened_files: ReportedFile[];
  unclear_calls: number;
  unclear_commands?: [command: string, times: number][];
  sessions_by_vendor: Record<string, number>;
  subagents: number;
  hosts: string[];
  /** Epoch seconds. */
  period: { from: number; to: number } | null;
  bad_lines: number;
}

export interface ReportedFile {
  path: string;
  name: string;
  reads: number;
  repeats: number;
  repeat_bytes: number;
  sessions: number;
  hottest_lines: string | null;
  worst_session: { session_id: string; source: string; repeats: number } | null;
}

const TOP_FILES = 20;

export function toReport(totals: Totals, hosts: string[], listsUnclear: boolean): AuditReport {
  const { calls, causes, readCalls, period, unclear } = totals;
  const [output, reads, repeats] = [total(Object.values(calls)), total(Object.values(causes)), waste(causes)];
  const reread = [...totals.files.values()].filter((file) => file.reads > 1).sort(byReads);
  const top = (measure: (file: FileTotals) => number, floor: number): ReportedFile[] =>
    reread
      .filter((file) => measure(file) >= floor)
      .sort((a, b) => measure(b) - measure(a))
      .slice(0, TOP_FILES)
      .map(toReportedFile);
  const vendors = mostFirst(totals.sessionsByVendor);

  return {
    sessions: vendors.reduce((sum, [, count]) => sum + count, 0),
    exec_calls: output.count,
    calls_by_category: column(calls, CATEGORIES, 'count'),
    bytes_by_category: column(calls, CATEGORIES, 'bytes'),
    total_output_bytes: output.bytes,
    read_calls: readCalls.count,
    read_bytes: reads.bytes,
    reads_partial: readCalls.partial,
    rereads_same_path: readCalls.samePath,
    distinct_files_read: totals.files.size,
    reads_over_floor: readCalls.large,
    read_size_p50: sizeAt(totals, 0.5),
    read_size_p90: sizeAt(totals, 0.9),
    top_reread_files: reread.slice(0, TOP_FILES).map((file) => [file.path, file.reads]),

    file_reads: reads.count,
    reads_by_cause: column(causes, CAUSES, 'count'),
    bytes_by_cause: column(causes, CAUSES, 'bytes'),
    repeat_reads: repeats.count,
    repeat_bytes: repeats.bytes,
    repeat_tokens: repeats.tokens,
    most_repeated_files: top((file) => file.repeatBytes, 1),
    most_opened_files: top((file) => file.sessions, 2),
    unclear_calls: unclear.count,
    ...(listsUnclear && { unclear_commands: mostFirst(unclear.commands) }),
    sessions_by_vendor: Object.fromEntries(vendors),
    subagents: totals.subagents,
    hosts,
    period: period ? { from: period.from / 1000, to: period.to / 1000 } : null,
    bad_lines: totals.badLines,
  };
}

function column<Key extends string>(
  tallies: Tallies<Key>,
  keys: readonly Key[],
  field: keyof Tally,
): Record<Key, number> {
  return Object.fromEntries(keys.map((key) => [key, tallies[key]?.[field] ?? 0])) as Record<Key, number>;
}

/** The size that has this fraction of the read calls before it, in order of size. */
function sizeAt({ readSizes, readCalls }: Totals, fraction: number): number | null {
  let before = Math.floor(readCalls.count * fraction);
  for (const size of Float64Array.from(readSizes.keys()).sort()) {
    before -= readSizes.get(size) ?? 0;
    if (before < 0) return size;
  }
  return null;
}

function toReportedFile(file: FileTotals): ReportedFile {
  const { path, name, reads, repeats, sessions, worst } = file;
  return {
    path,
    name,
    reads,
    repeats,
    repeat_bytes: file.repeatBytes,
    sessions,
    hottest_lines: hottestPart(file) ?? null,
    worst_session: worst ? { session_id: worst.id, source: worst.host, repeats: worst.repeats } : null,
  };
}
