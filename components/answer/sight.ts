// Which request a frame shows, and how much of it. Keys answer nothing else.
import type { SessionState } from '../../src/session/state.ts';
import { memoised } from '../../src/text/memo.ts';
import { MIN_COLUMNS } from '../../src/view/frame.ts';
import type { Line } from '../../src/view/line.ts';
import { answerableLines } from '../../src/view/request.ts';
import type { ScreenPlan } from '../screen.ts';
import type { RequestInSight } from './guards.ts';
import { askerOn } from './RequestPage.tsx';

/** The session whose request the answering keys are about. */
export function askerOf({ ui: { page }, frame, subject }: ScreenPlan): SessionState | undefined {
  const state = page ? page.request && askerOn(frame, page.request) : subject?.state;
  return state?.verdict.request?.answerId && !state.stale ? state : undefined;
}

const wordsOf = memoised((lines: readonly Line[]) => lines.flatMap((line) => line.map(({ text }) => text)).join('\n'));

export function requestInSight(screen: ScreenPlan): RequestInSight | undefined {
  const { ui, frame, mode, drillIn, pageRows = [], cursor, height } = screen;
  const state = askerOf(screen);
  const answerId = state?.verdict.request?.answerId;
  // A terminal narrower than this clips its rows.
  if (!state || !answerId || frame.size.columns < MIN_COLUMNS) return undefined;
  const lines = answerableLines(state, frame.size.columns - 2) ?? [];
  const drawing = `${frame.size.columns} ${ui.page?.request?.choices.length ?? 'whole'} ${wordsOf(lines)}`;
  const rows = (first: number, end: number, total: number): RequestInSight => ({
    answerId,
    drawing,
    first,
    end,
    total,
  });
  if (mode === 'page') return rows(cursor.index, cursor.index + height - 1, pageRows.length);

  // The preview and the drill-in count only where they have room for all of it at once.
  const total = lines.length;
  const section = drillIn?.wide.find((plan) => plan.section.name === 'request');
  const isWhole = drillIn ? section?.first === 0 && section.end >= total : screen.previewedRequest !== undefined;
  return isWhole ? rows(0, total, total) : undefined;
}
