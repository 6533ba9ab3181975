import { oneLine } from '../../text/clean.ts';
import { counted } from '../../text/counts.ts';

const TOPIC_WIDTH = 13;

/** Plain text, to paste into a bug report. */
export function formatReport(sections: readonly ReportSection[]): string {
  const gaps = sections.flatMap(({ findings }) => findings).filter(({ advice }) => advice).length;
  const blocks = sections.map(({ title, findings }) => [oneLine(title), ...findings.flatMap(linesOf)].join('\n'));
  const verdict = gaps === 0 ? 'No gaps found.' : `${counted(gaps, 'gap')}, marked with !.`;
  return `${[...blocks, verdict].join('\n\n')}\n`;
}

function linesOf({ topic, text, advice }: Finding, index: number, all: readonly Finding[]): string[] {
  const line = (mark: string, label: string, words: string): string =>
    `${mark} ${label.padEnd(TOPIC_WIDTH)}${oneLine(words)}`;
  const label = topic === all[index - 1]?.topic ? '' : topic;
  return advice ? [line('!', label, text), line(' ', '', `→ ${advice}`)] : [line(' ', label, text)];
}

/** One line of the report. It never holds text from a transcript. */
export interface Finding {
  topic: string;
  text: string;
  /** What to do about it. Only a gap has any. */
  advice?: string;
}

export interface ReportSection {
  title: string;
  findings: Finding[];
}

/** A record's kind and an agent's version come from the transcript, so only what looks like a name is repeated. */
export function asName(text: string): string {
  return /^[\w.:/+-]{1,60}$/.test(text) ? text : '(unnamed)';
}

/** The user's name stays out of the report where it can. */
export function withTilde(text: string, home: string | undefined): string {
  return home && home !== '/' ? text.replaceAll(`${home}/`, '~/') : text;
}
