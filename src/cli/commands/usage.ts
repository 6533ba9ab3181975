import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { quotaFolder } from '../../adapters/claude/quota.ts';
import { scan, type ScannedSession } from '../../features/history/scan/index.ts';
import { usageJson, usageReport } from '../../features/history/usage/report.ts';
import type { SessionState } from '../../session/state.ts';
import { inertJson } from '../../text/inert-json.ts';
import { canTouch } from '../../machine/own-files.ts';
import type { Context } from '../context.ts';
import { ProjectFilter, withProgress } from '../scanning.ts';
import { DEFAULT_SINCE, parseSince } from '../values.ts';
import { reportOutages } from '../warnings.ts';

const MAX_WIDTH = 120;
const MIN_WIDTH = 40;
/** The shortest window that vendors have. An older report of it says nothing about now. */
const LIMITS_SINCE_MS = 5 * 3_600_000;

export async function usage(context: Context): Promise<number> {
  const { flags, stdout, env, settings } = context;
  const since = flags.since ?? parseSince(DEFAULT_SINCE.history);
  const from = context.now() - since;
  const options = await context.fleetOptions({ since });
  const projects = new ProjectFilter(context);
  const sessions: ScannedSession<'usage'>[] = [];
  const hosts = await withProgress(context, (listener) =>
    scan(
      options,
      { kind: 'usage' },
      {
        ...listener,
        onSession(scanned) {
          if (scanned.session.warning) listener.onProblem(scanned.host, scanned.transcript, scanned.session.warning);
          sessions.push(scanned);
        },
      },
    ),
  );
  const report = usageReport(sessions, flags.by ?? 'day', from, projects.accepts);
  projects.warnIfNoneMatched();

  if (flags.json) await context.print(`${inertJson(usageJson(report), 2)}\n`);
  else {
    const [{ usageLines }, { printed, wantsColour }] = await Promise.all([
      import('../../view/history/usage.ts'),
      import('../../view/paint.ts'),
    ]);
    const columns = (stdout.isTTY && stdout.columns) || Math.floor(Number(env.COLUMNS)) || MAX_WIDTH;
    const width = Math.max(MIN_WIDTH, Math.min(columns, MAX_WIDTH));
    const configFile = settings.configFile.replace(`${context.home}/`, '~/');
    const withLimits = await sessionsWithLimits(context, sessions);
    await context.print(
      printed(usageLines(report, withLimits, { width, configFile, now: context.now() }), wantsColour(context)),
    );
  }
  return reportOutages(context, hosts);
}

/** A forecast needs the fold and the side files, which can cost as much as the scan, so it is made only if there are limits. */
async function sessionsWithLimits(
  context: Context,
  scanned: readonly ScannedSession<'usage'>[],
): Promise<readonly SessionState[]> {
  const isRecent = (at = 0): boolean => context.now() - at < LIMITS_SINCE_MS;
  const saved = quotaFolder(context.settings.hooksFolder ?? join(context.folders.state, 'hooks'));
  const hasSaved = canTouch(saved) && existsSync(saved);
  if (!hasSaved && !scanned.some(({ result }) => isRecent(result.limitsAt))) return [];
  const { loadFleet } = await import('../../fleet/open.ts');
  const fleet = await loadFleet({ ...(await context.fleetOptions({ since: LIMITS_SINCE_MS })), rowsOnly: true });
  fleet.close();
  return fleet.state().sessions;
}
