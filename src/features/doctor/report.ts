import { oneLine } from '../../text/clean.ts';
import { counted } from '../../text/counts.ts';
import type { Finding, Section } from './finding.ts';

const TOPIC_WIDTH = 13;

/** Plain text, to paste into a bug report. */
export function formatReport(sections: readonly Section[]): string {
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
