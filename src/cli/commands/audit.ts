import { resolve } from 'node:path';
import { toReport } from '../../features/history/audit/report.ts';
import { addSession, emptyTotals } from '../../features/history/audit/totals.ts';
import { scan, type ScannedSession, type ScanListener } from '../../features/history/scan/index.ts';
import { inertJson } from '../../text/inert-json.ts';
import { progressBar } from '../../view/audit/progress.ts';
import { clamp } from '../../view/window.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../failure.ts';
import { reportOutages } from '../warnings.ts';
import { parseSince, DEFAULT_SINCE } from '../values.ts';

const MAX_WIDTH = 100;
const MIN_WIDTH = 40;

export async function audit(context: Context, operands: string[]): Promise<number> {
  const { flags, stdout, now } = context;
  const paths = operands.map((path) => resolve(path));
  const named = paths.length > 0;
  // Named files are this machine's and count at any age, unless a flag says otherwise.
  const since = flags.since ?? (named ? Infinity : parseSince(DEFAULT_SINCE.audit));
  const options = await context.fleetOptions({ since, ...(named && !flags.host && { local: true, hosts: [] }) });

  const totals = emptyTotals();
  const otherProjects = new Set<string>();
  const problems: string[] = [];
  let misnamed = false;
  const progress = progressBar(context.stderr, now);
  const from = now() - since;
  const note = (host: string, path: string, problem: string): void =>
    void problems.push(`${host === 'local' ? '' : `${host}:`}${path}: ${problem}`);

  const listener: ScanListener = {
    onSession(scanned) {
      if (scanned.lastActivity < from) return;
      if (!isInProject(scanned, flags.project)) return void otherProjects.add(scanned.project);
      if (scanned.session.warning) note(scanned.host, scanned.transcript, scanned.session.warning);
      addSession(totals, scanned);
    },
    onProblem(host, path, problem) {
      misnamed ||= paths.includes(path);
      note(host, path, problem);
    },
    onProgress: progress.update,
  };
  const hosts = await scan(options, paths, listener).finally(progress.clear);

  const reached = hosts.filter(({ link }) => link === 'up').map(({ name }) => name);
  const report = toReport(totals, reached, flags.unclear === true);
  for (const problem of problems.sort()) context.warn(problem);
  if (misnamed && report.sessions === 0) return EXIT.usage;
  if (report.sessions === 0 && otherProjects.size > 0) context.warn(noSuchProject(flags.project, otherProjects));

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

function isInProject({ project }: ScannedSession, wanted: string | undefined): boolean {
  return wanted === undefined || project.toLowerCase() === wanted.toLowerCase();
}

function noSuchProject(wanted: string | undefined, projects: ReadonlySet<string>): string {
  const names = [...projects].filter(Boolean).sort();
  return `no session is in the project "${wanted}"; there are ${names.slice(0, 20).join(', ')}${names.length > 20 ? ', …' : ''}`;
}
