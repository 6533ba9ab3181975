import { type Category, type Effect, type FileRead, isWholeFile } from '../../shell/command.ts';
import { isWithin } from '../../shell/paths.ts';
import { clip } from '../../text/clean.ts';
import type { Action, Outcome } from '../events.ts';
import { classifyOpenAction } from './action.ts';
import { type Cause, causeOf, isRepeat } from './cause.ts';
import { type Failures, recordCommandEnd } from './failures.ts';
import { addFile, type FileReads, promote } from './files.ts';
import { markRead } from './slices.ts';
import { addSize, addTo, type Sizes, type Tallies } from './tally.ts';

/** What one session's calls returned, what they read, and why: plain JSON data of bounded size. */
export interface ReadLedger {
  /** Every call, and its output. */
  calls: Tallies<Category>;
  /** Every read of a known file. One call may make several. */
  causes: Tallies<Cause>;
  /** The calls that read a known file, and how many of them read a part, a file read before, or a lot. */
  readCalls: { count: number; partial: number; samePath: number; large: number; sizes: Sizes };
  /** Most read first, then by path. */
  files: FileReads[];
  /** The calls that showed a file whose name is not known, and the first few of their commands. */
  unclear: { count: number; commands: string[] };
  /** A logical clock that ticks at each read and change, since records do not all have a time. */
  step: number;
  editStep: number;
  /** The latest compaction, and the repeats since. */
  compaction?: { step: number; at?: number; repeats: number };
  failures: Failures;
  /** How many times the latest call has been made, with no edit between, as a repeated read or a failure. */
  streak: number;
}

export interface FinishedCall {
  action: Action;
  /** The session's folder. */
  cwd: string | undefined;
  outcome: Outcome;
  outputBytes: number;
}

const LARGE_READ_BYTES = 2048;
const MAX_UNCLEAR_COMMANDS = 50;
const MAX_UNCLEAR_CHARS = 300;

export function emptyLedger(): ReadLedger {
  return {
    calls: {},
    causes: {},
    readCalls: { count: 0, partial: 0, samePath: 0, large: 0, sizes: { exact: [] } },
    files: [],
    unclear: { count: 0, commands: [] },
    step: 0,
    editStep: 0,
    failures: [],
    streak: 0,
  };
}

export function recordCompaction(ledger: ReadLedger, at: number | undefined): void {
  ledger.compaction = { step: ledger.step, ...(at !== undefined && { at }), repeats: 0 };
}

export function recordCall(ledger: ReadLedger, { action, cwd, outcome, outputBytes }: FinishedCall): void {
  const { category, effects, edits, unclear } = classifyOpenAction(action, cwd);
  addTo(ledger.calls, category, outputBytes);
  ledger.streak = 0;
  // A failed tool has had no effect, but a failed shell command may have run in part.
  const failed = outcome === 'failed';
  if (outcome === 'declined' || (failed && action.type !== 'shell')) return;

  if (edits) {
    ledger.editStep = ++ledger.step;
    ledger.failures = [];
  }
  // If a command that only reads has failed, no file was read.
  recordEffects(ledger, failed && category === 'read' ? [] : effects, outputBytes);
  if (action.type !== 'shell') return;
  if (unclear) recordUnclear(ledger, action.command);
  ledger.streak = Math.max(ledger.streak, recordCommandEnd(ledger.failures, action, cwd, failed));
}

function recordEffects(ledger: ReadLedger, effects: readonly Effect[], outputBytes: number): void {
  const call = { reads: 0, share: 0, bytes: 0, partial: false, samePath: false };
  for (const effect of effects) {
    ledger.step++;
    if (effect.kind === 'change') {
      recordChange(ledger, effect.path);
      continue;
    }
    // The output is split among the files read. Rounding the running total makes the parts add up exactly.
    call.share += effect.share;
    const bytes = Math.round(outputBytes * call.share) - call.bytes;
    const cause = recordRead(ledger, effect, bytes);
    call.reads++;
    call.bytes += bytes;
    call.partial ||= !isWholeFile(effect.extent);
    call.samePath ||= cause !== 'first_read';
  }
  if (call.reads === 0) return;

  const { readCalls } = ledger;
  readCalls.count++;
  if (call.partial) readCalls.partial++;
  if (call.samePath) readCalls.samePath++;
  if (call.bytes >= LARGE_READ_BYTES) readCalls.large++;
  addSize(readCalls.sizes, call.bytes);
}

function recordChange({ files, step }: ReadLedger, path: string | undefined): void {
  for (const file of files) if (path === undefined || isWithin(file.path, path)) file.changeStep = step;
}

function recordRead(ledger: ReadLedger, { path, extent }: FileRead, bytes: number): Cause {
  const file = ledger.files.find((other) => other.path === path) ?? addFile(ledger.files, path);
  const cause = causeOf(file, extent, ledger.compaction?.step ?? 0, bytes);
  addTo(ledger.causes, cause, bytes);

  if (file.readStep <= ledger.editStep) file.streak = 1;
  else if (isRepeat(cause)) file.streak++;
  if (isRepeat(cause)) {
    file.repeats++;
    file.repeatBytes += bytes;
    if (ledger.compaction) ledger.compaction.repeats++;
    ledger.streak = Math.max(ledger.streak, file.streak);
  }

  file.reads++;
  file.bytes += bytes;
  if (!isWholeFile(extent)) file.partial++;
  file.readStep = ledger.step;
  markRead(file, extent, ledger.step, bytes);
  promote(ledger.files, file);
  return cause;
}

function recordUnclear({ unclear }: ReadLedger, command: string): void {
  unclear.count++;
  if (unclear.commands.length < MAX_UNCLEAR_COMMANDS) unclear.commands.push(clip(command, MAX_UNCLEAR_CHARS));
}
