import type { CheckoutReview } from '../features/review/checkout.ts';
import type { PullRequest } from '../features/review/pull-request.ts';
import { labelText } from '../session/labels.ts';
import { findByKey, type SessionState } from '../session/state.ts';
import { counted } from '../text/counts.ts';
import { aside, diffPassages } from './action.ts';
import type { Passage } from './wrap.ts';
import { brief, latestCheck } from './activity.ts';
import { timeOfDay } from './clock.ts';
import { span, type Line } from './line.ts';
import type { ListRow } from './rows.ts';

const MAX_DIFF_CHARS = 500_000;

/** Such as `dedupe: 2 commits ahead of main, 2 files not committed`. */
export function checkoutSummary({ branch, base, commitsAhead, files }: CheckoutReview): string {
  const uncommitted = files.filter(({ status }) => status !== 'committed').length;
  const commits = `${counted(commitsAhead, 'commit')} ${base.branch ? `ahead of ${base.branch}` : 'since the session began'}`;
  const parts = [commitsAhead > 0 && commits, uncommitted > 0 && `${counted(uncommitted, 'file')} not committed`];
  return `${branch ?? 'no branch'}: ${parts.filter(Boolean).join(', ') || 'no changes'}`;
}

/** Whether the last test run vouches for the files as they are now. Its verdict comes first, since a long line is cut. */
export function testsLine(state: SessionState, { lastWriteAt }: CheckoutReview): Line {
  const check = latestCheck(state, lastWriteAt);
  if (!check) return [span('no test or build has run', 'warning')];
  const { isCurrent } = check;
  const verdict = `${check.passed ? 'passed' : 'failed'} ${isCurrent ? 'after' : 'before'} the last edit`;
  const when = check.at === undefined ? '' : `${timeOfDay(check.at - state.clockOffset)} `;
  const [glyph, style] = !check.passed
    ? (['✗', 'bad'] as const)
    : isCurrent
      ? (['✓', 'good'] as const)
      : (['!', 'warning'] as const);
  return [span(`${glyph} ${verdict}`, style), span(`: ${when}${brief(check.command)}`)];
}

/** git cannot say which of the sessions in one checkout made a change. */
export function sharedLine({ key, host, checkout }: SessionState, rows: readonly ListRow[]): Line | undefined {
  const others = rows.filter(({ state }) => {
    const isOther = !findByKey([state], key);
    return isOther && state.host === host && state.checkout?.root === checkout?.root && state.verdict.state !== 'done';
  });
  return (
    others[0] && [
      span(`with ${others.map(({ name }) => labelText(name)).join(', ')}`, 'warning'),
      span(': some changes may be theirs'),
    ]
  );
}

export function pullRequestLine({ number, state, checks }: PullRequest): Line {
  const [failed = [], pending = []] = ['failed', 'pending'].map((wanted) =>
    checks.filter(({ result }) => result === wanted),
  );
  const lead = span(`#${number} ${state}, `);
  if (failed.length > 0) return [lead, span(`checks fail: ${failed.map(({ name }) => name).join(', ')}`, 'bad')];
  if (pending.length > 0) return [lead, span(`${counted(pending.length, 'check')} pending`)];
  return [lead, checks.length > 0 ? span('checks pass', 'good') : span('no checks')];
}

export function gitDiffPassages(diff: string): Passage[] {
  if (diff === '') return [{ text: 'Its edits cancel out: there is no net change.' }];
  const rest =
    diff.length > MAX_DIFF_CHARS ? [aside('The rest is too long to show. e opens a shell in the checkout.')] : [];
  return [...diffPassages(diff.slice(0, MAX_DIFF_CHARS)), ...rest];
}
