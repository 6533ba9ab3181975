import { join } from 'node:path';
import type { FleetOptions } from '../fleet/options.ts';
import type { SessionState } from '../session/state.ts';
import type { Summaries, Summariser } from '../features/summary/summaries.ts';
import type { Row } from '../session/row-schema.ts';
import { toRow } from '../session/row.ts';
import type { Context } from './context.ts';

/** `undefined`, with nothing loaded, while summaries are off. */
export async function openSummariser(
  { settings, env, flags }: Context,
  options: FleetOptions,
): Promise<Summariser | undefined> {
  // The demo spends nothing unless a flag says so.
  if (!settings.summary || (settings.demo && !flags.summaryCommand && !flags.summarizeAll)) return undefined;
  const { command, all } = settings.summary;
  const [{ openSummaries }, { askThrough }] = await Promise.all([
    import('../features/summary/summaries.ts'),
    import('../features/summary/ask.ts'),
  ]);
  return openSummaries({
    ask: askThrough({ line: command, env, cwd: options.ignoreFolder }),
    all,
    cacheFile: options.cacheFolder && join(options.cacheFolder, 'summaries.json'),
  });
}

/** For a command that prints once: waits for the summaries that these sessions call for. */
export async function summariseOnce(
  context: Context,
  options: FleetOptions,
  sessions: readonly SessionState[],
): Promise<Summaries | undefined> {
  const summaries = await openSummariser(context, options);
  summaries?.offer(sessions);
  await summaries?.drained();
  const problem = summaries?.problem();
  if (problem) context.warn(problem);
  if (!summaries && context.flags.summarizeAll && context.flags.model !== false && !context.env.FLEETWATCHER_NO_MODEL) {
    context.warn('--summarize-all needs a model: give --summary-command, or summary.command in the config file');
  }
  return summaries;
}

/** The row, with a model's summary where there is one. */
export function rowOf(state: SessionState, summaries: Summaries | undefined): Row {
  const row = toRow(state);
  return { ...row, summary: summaries?.of(state) ?? row.summary };
}
