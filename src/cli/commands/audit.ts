import { resolve } from 'node:path';
import { toReport } from '../../features/history/audit/report.ts';
import { addSession, emptyTotals } from '../../features/history/audit/totals.ts';
import { scan, type ScanListener } from '../../features/history/scan/index.ts';
import { inertJson } from '../../text/inert-json.ts';
import { clamp } from '../../view/window.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../failure.ts';
import { ProjectFilter, withProgress } from '../scanning.ts';
import { reportOutages } from '../warnings.ts';
import { parseSince, DEFAULT_SINCE } from '../values.ts';

const MAX_WIDTH = 100;
const MIN_WIDTH = 40;

export async function audit(context: Context, operands: string[]): Promise<number> {
  const { flags, stdout, now } = context;
  const paths = operands.map((path) => resolve(path));
  const named = paths.length > 0;
  // Named files are this machine's and count at any age, unless a flag says otherwise.
  const since = flags.since ?? (named ? Infinity : parseSince(DEFAULT_SINCE.history));
  const options = await context.fleetOptions({ since, ...(named && !flags.host && { local: true, hosts: [] }) });

  const totals = emptyTotals();
  const projects = new ProjectFilter(context);
  let misnamed = false;
  const from = now() - since;
  const hosts = await withProgress(context, ({ onProblem, onProgress }) => {
    const listener: ScanListener<'audit'> = {
      onSession(scanned) {
        if (scanned.lastActivity < from || !projects.accepts(scanned)) return;
        if (scanned.session.warning) onProblem(scanned.host, scanned.transcript, scanned.session.warning);
        addSession(totals, scanned);
      },
      onProblem(host, path, problem) {
        misnamed ||= paths.includes(path);
        onProblem(host, path, problem);
      },
      onProgress,
    };
    return scan(options, { kind: 'audit' }, listener, paths);
  });

  const reached = hosts.filter(({ link }) => link === 'up').map(({ name }) => name);
  const report = toReport(totals, reached, flags.unclear === true);
  if (misnamed && report.sessions === 0) return EXIT.usage;
  projects.warnIfNoneMatched();

  if (flags.json) await context.print(`${inertJson(report, 2)}\n`);
  else {
    const [{ auditLines }, { printed, wantsColour }] = await Promise.all([
      import('../../view/audit/report.ts'),
      import('../../view/paint.ts'),
    ]);
    const width = clamp(stdout.columns || MAX_WIDTH, MIN_WIDTH, MAX_WIDTH);
    await context.print(printed(auditLines(report, width, !named), wantsColour(context)));
  }
  return reportOutages(context, hosts) || (misnamed ? EXIT.usage : EXIT.ok);
}
