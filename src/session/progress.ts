// The part of the fold that concerns are decided from: what keeps repeating, the last test run, the latest edits.
import { stripVTControlCharacters } from 'node:util';
import type { Classification } from '../shell/command.ts';
import { isWithin } from '../shell/paths.ts';
import { clip } from '../text/clean.ts';
import { digest } from '../text/digest.ts';
import { MAX_ENTRY_CHARS } from './bounded.ts';
import { checkFailed } from './check-result.ts';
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
/** What differs between two runs that fail in the same way. */
const VOLATILE = new RegExp(
  [
    String.raw`\b\d+(\.\d+)? ?(ms|µs|s|secs?|seconds?|[kmg]i?b|(runs|assertions)/s)\b|duration_ms:? [\d.]+`,
    String.raw`\d\d:\d\d([:.]\d+)+|\d\d_\d\d_\d\d[_\d]*`,
    String.raw`\b0x[\da-f]{6,}|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b`,
    String.raw`\b(pid|pgid|seed|node|goroutine|chunk id)[:= ]+\w+|\(\d+\) panicked`,
    String.raw`(/tmp|/var/folders)/[^\s:'"]+`,
  ].join('|'),
  'gi',
);
/** A command that sleeps is waiting for something else to change, and is meant to be repeated. */
const SLEEPS = /\bsleep \d/;
const ONLY_SLEEPS = /^\s*sleep [\d.]+[smh]?\s*$/;

/** A person's prompt may have given the agent what it lacked, so a loop is counted anew from there. */
export function noteWords({ progress, turn }: Session, event: SessionEvent): void {
  if (event.kind === 'reply') progress.question = closingQuestion(event.text);
  else if (event.kind === 'prompt' || event.kind === 'call') progress.question = undefined;
  if (event.kind !== 'prompt') return;
  progress.attempts = [];
  progress.promptedTurn = turn?.number;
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
  // In `sed -i … && npm test`, it is the test that fails, and the edit stands.
  if (what.edits && (result.outcome === 'ok' || isCheck) && result.at !== undefined)
    noteEdits(progress, what, result.at, meta.cwd);
  if (action.type === 'shell' && !isCheck && SLEEPS.test(action.command)) {
    // The wait may be a call of its own, between those that look.
    if (ONLY_SLEEPS.test(action.command)) progress.attempts = [];
    return;
  }
  const onlyReads = what.category === 'read' || what.category === 'search';
  if (failed || onlyReads || progress.attempts.some((attempt) => attempt.failed))
    noteAttempt(session, call, result, failed, onlyReads);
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
  return `${exitCode} ${earlierBytes} ${stripVTControlCharacters(ends).replace(VOLATILE, '')}`;
}
