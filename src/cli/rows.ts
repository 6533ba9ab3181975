import type { Row } from '../fleet/row-schema.ts';
import { toRows } from '../fleet/row.ts';
import type { SessionState } from '../fleet/state.ts';
import type { Summaries } from '../summary/summaries.ts';

/** The rows, with a model's summary where there is one. */
export async function rowsOf(states: readonly SessionState[], summaries: Summaries | undefined): Promise<Row[]> {
  const written = states.map((state) => summaries?.of(state));
  return (await toRows(states)).map((row, index) => ({ ...row, summary: written[index] ?? row.summary }));
}
