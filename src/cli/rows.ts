import type { Row } from '../fleet/row-schema.ts';
import { toRow } from '../fleet/row.ts';
import type { SessionState } from '../fleet/state.ts';
import type { Summaries } from '../summary/summaries.ts';

/** The row, with a model's summary where there is one. */
export function rowOf(state: SessionState, summaries: Summaries | undefined): Row {
  const row = toRow(state);
  return { ...row, summary: summaries?.of(state) ?? row.summary };
}
