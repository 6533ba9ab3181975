// Whether a run of tests or of a build failed. Its command line's exit code may be another program's.
import { stripVTControlCharacters } from 'node:util';
import { classify } from '../shell/classify.ts';
import type { EventOf } from './events.ts';

const SUMMARY_CHARS = 4000;
/** What test runners and compilers print on failure. A count must end its phrase, since a test may be named "3 failed logins". */
const FAILURE_SUMMARY = new RegExp(
  [
    String.raw`\b[1-9]\d* (tests? )?(fail(ed|ing|ures?)?)\s*([,;|(.=]|in \d|$)|\b[1-9]\d* errors? in \d`,
    String.raw`^\s{0,8}(--- )?FAIL(ED|URES)?\b|^Failed! |^(#|ℹ) fail [1-9]|^not ok \d|test result: FAILED|BUILD FAIL`,
    String.raw`\berror( TS\d+|\[E\d+\]):|^\S+:\d+:\d+: (fatal )?error:|^\S+\.go:\d+:\d+: |could not compile|Failed to compile`,
    String.raw`^make.{0,8}: \*\*\*|^npm (ERR!|error) Test failed|ELIFECYCLE.{0,4}Test failed`,
  ].join('|'),
  'm',
);
const PASS_SUMMARY = /\b[1-9]\d* pass(ed|ing)\b|\b0 failures\b|^(ok|OK)\b|^(#|ℹ) fail 0|BUILD SUCCESS/m;

export function checkFailed(command: string, { outcome, output }: EventOf<'result'>): boolean {
  const parts = command
    .replaceAll('\\\n', ' ')
    .trim()
    .split(/[|;\n]/);
  const last = parts.at(-1) ?? '';
  if (parts.length === 1 && outcome === 'ok') return false;
  const summary = stripVTControlCharacters(output.slice(-SUMMARY_CHARS));
  // In `npm test | tail` the exit code is that of `tail`, so only the output tells.
  if (outcome === 'ok' || (parts.length > 1 && !isCheck(last))) return FAILURE_SUMMARY.test(summary);
  // In `npm test && git push` either may have failed.
  const isFollowed = last.includes('&&') && !isCheck(last.slice(last.lastIndexOf('&&') + 2));
  return !isFollowed || FAILURE_SUMMARY.test(summary) || !PASS_SUMMARY.test(summary);
}

function isCheck(command: string): boolean {
  return classify(command, undefined).checks === true;
}
