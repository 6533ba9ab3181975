import type { AuditReport, ReportedFile } from '../../features/history/audit/report.ts';
import { faint, fit, gap, span, widthOf, type Line } from '../line.ts';
import { pathLine } from '../paths.ts';

const MAX_HINTS_PER_KIND = 2;
const MIN_NOTABLE_COUNT = 5;
const MAX_NAME_LENGTH = 44;

interface Hint {
  file: ReportedFile;
  text: string;
}

/** `canShow` is whether `fleetwatch show` would find the sessions. Its command is never cut or wrapped. */
export function hintLines(report: AuditReport, canShow: boolean): Line[] {
  const hints = [
    ...report.most_repeated_files.flatMap((file) => repeatedByOneSession(file, canShow)).slice(0, MAX_HINTS_PER_KIND),
    ...report.most_opened_files.flatMap(openedByManySessions).slice(0, MAX_HINTS_PER_KIND),
  ].map(({ file, text }) => ({ name: pathLine(file.name, MAX_NAME_LENGTH), text }));
  if (hints.length === 0) return [];
  const nameWidth = Math.max(...hints.map(({ name }) => widthOf(name)));
  return [
    [faint('WORTH A LOOK')],
    ...hints.map(({ name, text }) => [gap(2), ...fit(name, nameWidth), gap(3), span(text)]),
  ];
}

function repeatedByOneSession(file: ReportedFile, canShow: boolean): Hint[] {
  const worst = file.worst_session;
  if (!worst || worst.repeats < MIN_NOTABLE_COUNT || worst.repeats * 2 <= file.repeats) return [];
  const made = worst.repeats === file.repeats ? 'all' : worst.repeats;
  const where = worst.source === 'local' ? '' : ` (on ${worst.source})`;
  const session = `${canShow ? 'fleetwatch show ' : ''}${worst.session_id}${where}`;
  return [{ file, text: `one session made ${made} of its ${file.repeats} repeats: ${session}` }];
}

function openedByManySessions(file: ReportedFile): Hint[] {
  if (file.sessions < MIN_NOTABLE_COUNT || file.path.endsWith('.md')) return [];
  return [{ file, text: `${file.sessions} sessions opened it; what they need could go in AGENTS.md` }];
}
