// Follows each tool call from its start to its result, and notes the files and commits that it leaves behind.
import { resolvePath } from '../shell/paths.ts';
import { clip } from '../text/clean.ts';
import { addToTimeline, noteLimit, MAX_ENTRY_CHARS, updateTable } from './bounded.ts';
import { subjectOf } from './describe.ts';
import type { Action, EventOf, FileEdit } from './events.ts';
import { noteFinishedCall } from './progress.ts';
import { MAX_READ_FILES } from './reads/files.ts';
import { recordCall } from './reads/ledger.ts';
import type { CallEntry, EarlyResult, OpenCall, Session } from './session.ts';

const MAX_OPEN_CALLS = 256;
export const MAX_EARLY_RESULTS = 32;
const MAX_EARLY_OUTPUT_CHARS = 2000;
const EARLY_RESULT_SLACK_MS = 2000;
/** A person approves a call from its full text, so this limit is far above anything that one would read. */
const MAX_ACTION_CHARS = 200_000;
const ERROR_LINE = /^.*\b(error|fail(ed|ure)?|fatal|exception|panic(ked)?|denied|not found|no such)\b.*$/im;
const MAX_CHANGED_FILES = 1000;
const MAX_COMMITS = 100;
const MAKES_COMMIT = /\b(commit|cherry-pick|revert)\b/;
/** What git prints: `[main (root-commit) 1a2b3c4] Subject`. */
const COMMIT_LINE = /^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.*)$/gm;

export function findOpenCall(session: Session, id: string): OpenCall | undefined {
  return session.openCalls.findLast((call) => call.id === id);
}

/** An audit needs only the ledger of reads, so this leaves out the timeline and the changed files. */
export function auditCall(session: Session, event: EventOf<'call' | 'result'>): void {
  if (event.kind === 'call') trackCall(session, event);
  const result = event.kind === 'call' ? takeEarlyResult(session, event) : event;
  if (result) settleCall(session, result);
}

/**
 * Whether a result that was read before `call` is that call's. A quick tool's can be written first. But some models use
 * an id again in a later turn, and a result that is older than the call was another's.
 */
export function isEarlyResultOf(call: EventOf<'call'>, result: EventOf<'result'>): boolean {
  return result.id === call.id && (result.at ?? Infinity) > (call.at ?? 0) - EARLY_RESULT_SLACK_MS;
}

function takeEarlyResult({ earlyResults }: Session, call: EventOf<'call'>): EarlyResult | undefined {
  const index = earlyResults.findLastIndex((result) => isEarlyResultOf(call, result));
  return index < 0 ? undefined : earlyResults.splice(index, 1)[0];
}

function trackCall(session: Session, event: EventOf<'call'>): Action {
  const { id, at, asks, reason, isPlanUpdate } = event;
  const action = (event.place?.length ?? 0) > MAX_ACTION_CHARS ? clipAction(event.action) : event.action;
  session.openCalls.push({
    id,
    action,
    at,
    asks,
    reason,
    isPlanUpdate,
    turn: session.turn?.number ?? 0,
    outputBytes: 0,
  });
  if (session.openCalls.length > MAX_OPEN_CALLS) {
    session.openCalls.shift();
    noteLimit(session, `${MAX_OPEN_CALLS} calls with no result`);
  }
  return action;
}

/** Moves a finished call from the open ones to the ledger of reads. A result with no call is kept until that comes. */
function settleCall(session: Session, result: EventOf<'result'> | EarlyResult): OpenCall | undefined {
  const { id, outcome, output } = result;
  const ownBytes = 'outputBytes' in result ? result.outputBytes : Buffer.byteLength(output);
  const call = findOpenCall(session, id);
  if (!call) {
    const early = {
      ...result,
      output: structuredClone(output.slice(0, MAX_EARLY_OUTPUT_CHARS)),
      outputBytes: ownBytes,
    };
    if (id !== '' && session.earlyResults.push(early) > MAX_EARLY_RESULTS) session.earlyResults.shift();
    return undefined;
  }
  session.openCalls.splice(session.openCalls.indexOf(call), 1);
  const outputBytes = call.outputBytes + ownBytes;
  if (!call.isPlanUpdate)
    recordCall(session.reads, { action: call.action, cwd: session.meta.cwd, outcome, outputBytes });
  if (session.reads.files.length >= MAX_READ_FILES) noteLimit(session, `${MAX_READ_FILES} files read`);
  return call;
}

export function openCall(session: Session, event: EventOf<'call'>): void {
  const action = trackCall(session, event);
  const lines = action.type === 'edit' ? countChangedLines(action.changes) : undefined;
  const startedAt = event.asks ? undefined : event.at;
  addToTimeline(session, action.type, subjectOf(action, session.meta.cwd), event, {
    id: event.id,
    startedAt,
    ...lines,
  });
  const result = takeEarlyResult(session, event);
  if (result) closeCall(session, result);
}

export function closeCall(session: Session, result: EventOf<'result'>): void {
  const call = settleCall(session, result);
  if (!call) return;
  const { outcome, at, output } = result;
  if (outcome !== 'declined') recordChanges(session, call.action, result);
  noteFinishedCall(session, call, result);

  const entry = entryOf(session, call.id);
  if (!entry) return;
  entry.outcome = outcome;
  entry.exitCode = result.exitCode;
  entry.endedAt = at;
  if (call.asks && at !== undefined && result.ranMs !== undefined) entry.startedAt = at - result.ranMs;
  entry.resultPlace = result.place;
  if (outcome === 'failed') entry.error = firstErrorLine(output);
}

export function entryOf({ timeline }: Session, id: string): CallEntry | undefined {
  return timeline.findLast(({ call }) => call?.id === id)?.call;
}

function firstErrorLine(output: string): string | undefined {
  const head = output.slice(0, 8000);
  const line = (ERROR_LINE.exec(head) ?? /\S.*/.exec(head))?.[0].trim();
  // In V8 a substring keeps its whole source in memory, so the line is copied.
  return line && structuredClone(clip(line, MAX_ENTRY_CHARS));
}

function clipAction(action: Action): Action {
  const shorten = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? clip(value, MAX_ACTION_CHARS) : value;
  return JSON.parse(JSON.stringify(action, shorten)) as Action;
}

function countChangedLines(edits: readonly FileEdit[]): { added: number; removed: number } {
  const count = { added: 0, removed: 0 };
  for (const { diff } of edits) {
    let start = 0;
    do {
      if (diff[start] === '+') count.added++;
      else if (diff[start] === '-') count.removed++;
      start = diff.indexOf('\n', start) + 1;
    } while (start > 0);
  }
  return count;
}

/** Notes the files and commits that a finished call left behind. */
function recordChanges(session: Session, action: Action, result: EventOf<'result'>): void {
  if (action.type === 'edit' && result.outcome === 'ok') for (const edit of action.changes) recordEdit(session, edit);
  // A commit stands even where a later command on the same line failed.
  if (action.type === 'shell' && action.command.includes('git') && MAKES_COMMIT.test(action.command))
    for (const [, hash = '', subject = ''] of result.output.matchAll(COMMIT_LINE)) {
      session.commits.push(structuredClone({ hash, subject: clip(subject, MAX_ENTRY_CHARS) }));
      if (session.commits.length > MAX_COMMITS) {
        session.commits.shift();
        noteLimit(session, `${MAX_COMMITS} commits`);
      }
    }
}

function recordEdit(session: Session, edit: FileEdit): void {
  const { cwd } = session.meta;
  const { added, removed } = countChangedLines([edit]);
  const fits = updateTable(session.changedFiles, resolvePath(edit.path, cwd), MAX_CHANGED_FILES, (before) => ({
    change: before?.change === 'add' && edit.change === 'update' ? 'add' : edit.change,
    movedTo: edit.movedTo === undefined ? before?.movedTo : resolvePath(edit.movedTo, cwd),
    added: (before?.added ?? 0) + added,
    removed: (before?.removed ?? 0) + removed,
  }));
  if (!fits) noteLimit(session, `${MAX_CHANGED_FILES} files changed`);
}
