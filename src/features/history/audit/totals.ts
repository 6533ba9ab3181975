import type { Cause } from '../../../session/reads/cause.ts';
import type { ReadLedger } from '../../../session/reads/ledger.ts';
import { addAll, eachSize, type Tallies } from '../../../session/reads/tally.ts';
import type { Category } from '../../../shell/command.ts';
import { increase } from '../../../text/counts.ts';
import type { ScannedSession } from '../scan/index.ts';
import { addFileReads, type FileTotals } from './files.ts';

/** The sum of many sessions' ledgers. It grows with the files that they name, not with the bytes that they hold. */
export interface Totals {
  sessionsByVendor: Map<string, number>;
  subagents: number;
  /** The earliest and the latest of the sessions' last activity. */
  period?: { from: number; to: number };
  badLines: number;
  calls: Tallies<Category>;
  causes: Tallies<Cause>;
  readCalls: Omit<ReadLedger['readCalls'], 'sizes'>;
  /** How many read calls had each size. */
  readSizes: Map<number, number>;
  files: Map<string, FileTotals>;
  unclear: { count: number; commands: Map<string, number> };
}

const MAX_UNCLEAR_COMMANDS = 10_000;

export function emptyTotals(): Totals {
  return {
    sessionsByVendor: new Map(),
    subagents: 0,
    badLines: 0,
    calls: {},
    causes: {},
    readCalls: { count: 0, partial: 0, samePath: 0, large: 0 },
    readSizes: new Map(),
    files: new Map(),
    unclear: { count: 0, commands: new Map() },
  };
}

export function addSession(totals: Totals, scanned: ScannedSession<'audit'>): void {
  const { vendor, parent, lastActivity, session, result } = scanned;
  const { calls, causes, readCalls, files, unclear } = result;
  const { from = lastActivity, to = lastActivity } = totals.period ?? {};
  totals.period = { from: Math.min(from, lastActivity), to: Math.max(to, lastActivity) };
  increase(totals.sessionsByVendor, vendor);
  if (parent !== undefined) totals.subagents++;
  totals.badLines += session.badLines;

  addAll(totals.calls, calls);
  addAll(totals.causes, causes);
  for (const key of ['count', 'partial', 'samePath', 'large'] as const) totals.readCalls[key] += readCalls[key];
  for (const [bytes, count] of eachSize(readCalls.sizes)) increase(totals.readSizes, bytes, count);
  for (const file of files) addFileReads(totals.files, file, scanned);

  totals.unclear.count += unclear.count;
  const { commands } = totals.unclear;
  for (const command of unclear.commands) {
    if (commands.has(command) || commands.size < MAX_UNCLEAR_COMMANDS) increase(commands, command);
  }
}
