import type { Row } from '../session/row-schema.ts';
import { toRow } from '../session/row.ts';
import type { SessionState } from '../session/state.ts';
import type { Summaries } from '../features/summary/summaries.ts';

/** The row, with a model's summary where there is one. */
export function rowOf(state: SessionState, summaries: Summaries | undefined): Row {
  const row = toRow(state);
  return { ...row, summary: summaries?.of(state) ?? row.summary };
}
