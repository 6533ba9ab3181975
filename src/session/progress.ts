// The part of the fold that concerns are decided from: what keeps repeating, the last test run, the latest edits.
import { classify } from '../shell/classify.ts';
import type { Classification } from '../shell/command.ts';
import { isWithin } from '../shell/paths.ts';
import { clip } from '../text/clean.ts';
import { digest } from '../text/digest.ts';
import { MAX_ENTRY_CHARS } from './bounded.ts';
import { subjectOf } from './describe.ts';
import type { EventOf, SessionEvent } from './events.ts';
import { closingQuestion } from './question.ts';
import { classifyOpenAction } from './reads/action.ts';
import type { OpenCall, Session, WorkProgress } from './session.ts';

/** A call that has not come back within this many calls is no part of a loop. */
export const LOOP_LENGTH_CALLS = 12;
const MAX_RESULTS = 4;
const MAX_EDITS = 50;
/** Results are compared by their ends, which keeps a huge one cheap. */
const COMPARED_CHARS = 4000;
/** What differs between two runs that fail in the same way: durations, times, addresses, ids and temporary paths. */
const VOLATILE =
  /\b\d+(\.\d+)? ?(ms|µs|s|secs?|seconds?)\b|duration_ms:? [\d.]+|\d\d[:_]\d\d[:_]\d\d([._,]\d+)?|\b0x[\da-f]{6,}|\b(pid|pgid|seed|node|chunk id)[:= ]+\w+|(\/tmp|\/var\/folders)\/[^\s/:]+/gi;
/** What test runners and compilers print on failure. A pipe into `tail` hides their exit code, but not this. */
const FAILURE_SUMMARY =
  /\b[1-9]\d* (failed|failing|failures?)\b|^\s{0,8}(--- )?FAIL(ED)?\b|^(#|ℹ) fail [1-9]|test result: FAILED|BUILD FAIL|\berror( TS\d+|\[E\d+\]):|could not compile|^make.{0,8}: \*\*\*/m;

/** A person's prompt may have given the agent what it lacked, so a loop is counted anew from there. */
export function noteWords({ progress }: Session, event: SessionEvent): void {
  if (event.kind === 'reply') progress.question = closingQuestion(event.text);
  else if (event.kind === 'prompt' || event.kind === 'call') progress.question = undefined;
  if (event.kind === 'prompt') progress.attempts = [];
}

export function noteFinishedCall(session: Session, call: OpenCall, result: EventOf<'result'>): void {
  if (result.outcome === 'declined') return;
  const { progress, meta } = session;
  const { action } = call;
  const what = classifyOpenAction(action, meta.cwd);
  const isCheck = action.type === 'shell' && what.checks;
  const failed = isCheck ? checkFailed(action.command, result) : result.outcome === 'failed';
  progress.calls++;
  if (isCheck)
    progress.lastCheck = {
      command: clip(action.command, MAX_ENTRY_CHARS),
      passed: !failed,
      at: result.at,
      turn: call.turn,
    };
  if (what.edits && result.outcome === 'ok' && result.at !== undefined) noteEdits(progress, what, result.at, meta.cwd);
  // A command that sleeps first is waiting for something else to change, and is meant to be repeated.
  if (action.type === 'shell' && /\bsleep \d/.test(action.command)) return;
  const onlyReads = what.category === 'read' || what.category === 'search';
  if (failed || onlyReads || progress.attempts.some((attempt) => attempt.failed))
    noteAttempt(session, call, result, failed, onlyReads);
}

/** A line's exit code is its last command's. Where that is not the check, as in `npm test | tail`, the output decides. */
function checkFailed(command: string, { outcome, output }: EventOf<'result'>): boolean {
  const parts = command.trim().split(/[|;\n]/);
  const isLast = parts.length === 1 || classify(parts.at(-1) ?? '', undefined).checks;
  if (isLast && outcome === 'failed') return true;
  return parts.length > 1 && FAILURE_SUMMARY.test(output.slice(-COMPARED_CHARS));
}

function noteEdits(progress: WorkProgress, { effects }: Classification, at: number, cwd = '/'): void {
  // A formatter changes "the folder", which says nothing of any one file.
  const paths = effects.flatMap(({ kind, path }) => (kind === 'change' && path && !isWithin(cwd, path) ? [path] : []));
  const others = progress.edits.filter(({ path }) => !paths.includes(path));
  progress.edits = [...others, ...paths.map((path) => ({ path, at }))].slice(-MAX_EDITS);
}

function noteAttempt(
  session: Session,
  call: OpenCall,
  result: EventOf<'result'>,
  failed: boolean,
  onlyReads: boolean,
): void {
  const { progress, meta } = session;
  const { action } = call;
  const subject = clip(subjectOf(action, meta.cwd), MAX_ENTRY_CHARS);
  const text = JSON.stringify(action);
  const key = structuredClone(`${text.length} ${text.slice(0, MAX_ENTRY_CHARS)} ${text.slice(-MAX_ENTRY_CHARS)}`);
  const before = progress.attempts.find((attempt) => attempt.key === key && attempt.failed === failed);
  progress.attempts = progress.attempts.filter(
    (attempt) => attempt.key !== key && progress.calls - attempt.lastCall < LOOP_LENGTH_CALLS,
  );
  if (!failed && !onlyReads) return;
  const results = before?.results ?? [];
  const compared = failed ? stableParts(result, call.outputBytes) : result.output;
  // Most calls are never made again, so a first result is known only by its length, which costs nothing.
  const outcome = before ? digest(compared) : String(compared.length);
  const isRepeat = results.includes(outcome) || (results.length === 1 && results[0] === String(compared.length));
  progress.attempts.push({
    key,
    subject,
    failed,
    results: [...new Set([...results, outcome])].slice(-MAX_RESULTS),
    repeats: isRepeat ? (before?.repeats ?? 0) + 1 : 0,
    repeatingSince: isRepeat ? (before?.repeatingSince ?? result.at) : undefined,
    lastCall: progress.calls,
  });
}

/** `earlierBytes` is the output that polls have already returned, of which only the size is kept. */
function stableParts({ output, exitCode }: EventOf<'result'>, earlierBytes: number): string {
  const ends =
    output.length > 2 * COMPARED_CHARS ? output.slice(0, COMPARED_CHARS) + output.slice(-COMPARED_CHARS) : output;
  return `${exitCode} ${earlierBytes} ${ends.replace(VOLATILE, '')}`;
}
