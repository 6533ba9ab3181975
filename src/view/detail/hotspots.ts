import type { SessionState } from '../../session/state.ts';
import { relativeTo } from '../../session/describe.ts';
import { hotspots, summariseReads, type Hotspot } from '../../session/reads/hotspots.ts';
import { partsRead, type PartReads } from '../../session/reads/slices.ts';
import { counted } from '../../text/counts.ts';
import { timeOfDay } from '../clock.ts';
import { faint, fit, fitRight, gap, rule, span, type Line } from '../line.ts';
import { byteSize, roughly } from '../numbers.ts';
import { pathLine } from '../paths.ts';
import { clamp } from '../window.ts';
import { wrap } from '../wrap.ts';
import type { Item, Opening, Pane } from './pane.ts';

/** Past this many files, those read once share a line. */
const MAX_LISTED = 8;
const MAX_PARTS = 5;
const PART_BAR = 20;

export function hotspotsPane({ session, clockOffset }: SessionState): Pane {
  const files = hotspots(session.reads);
  const { reads, repeats, compaction } = summariseReads(session.reads);
  const nameOf = ({ path }: Hotspot): string => relativeTo(session.meta.cwd, path);
  const listed = files.length > MAX_LISTED ? files.filter((file, rank) => file.reads > 1 || rank < 3) : files;
  const rest = files.slice(listed.length);
  const most = files[0]?.reads ?? 1;

  const items = listed.map((file): Item => ({
    id: file.path,
    draw: (width) => [fileLine(nameOf(file), file, most, width)],
    open: () => fileOpening(nameOf(file), file),
  }));
  if (rest.length > 0) {
    const title = `${counted(rest.length, 'more file')} read once`;
    const sum = { reads: rest.length, repeats: 0, bytes: rest.reduce((total, { bytes }) => total + bytes, 0) };
    items.push({
      id: 'once',
      draw: (width) => [fileLine(title, sum, Infinity, width)],
      open: () => ({ kind: 'text', title, passages: rest.map((file) => ({ text: nameOf(file) })) }),
    });
  }

  const when = compaction?.at === undefined ? 'last' : timeOfDay(compaction.at - clockOffset);
  const waste = [
    `${repeats.count} of ${reads.count} reads ${repeats.count === 1 ? 'was a repeat' : 'were repeats'}: ${byteSize(repeats.bytes)}, about ${roughly(repeats.tokens)} tokens`,
    ...(compaction?.repeats ? [`${compaction.repeats} of those came after the ${when} compaction`] : []),
  ];
  const legend = [
    span('█', 'busy'),
    faint(' new or changed lines   '),
    span('░', 'bad'),
    faint(' repeat of unchanged lines'),
  ];
  return {
    section: 'hotspots',
    title: 'Read hotspots',
    note: `${counted(reads.count, 'read')} of ${counted(files.length, 'file')}`,
    head: (width) => columns(width, [faint('FILE')], 'READS', [], ['REPEAT', 'READ'], 'faint'),
    items,
    feet: (index, width) => [
      ...(repeats.count > 0 ? [waste.flatMap((text) => wrap(text, width)), [legend]] : []),
      ...(listed[index] ? [partLines(nameOf(listed[index]), partsRead(listed[index]), width)] : []),
    ],
  };
}

const barWidth = (width: number): number => (width < 50 ? 0 : clamp(Math.floor(width / 5), 0, 24));
const nameWidth = (width: number): number => Math.min(60, width - barWidth(width) - 22);

function columns(
  width: number,
  name: Line,
  reads: string,
  bar: Line,
  [repeats, size]: [string, string],
  style: 'faint' | 'plain',
): Line {
  return [
    ...fit(name, nameWidth(width)),
    ...fitRight([span(reads, style)], 6),
    gap(1),
    ...fit(bar, barWidth(width)),
    ...fitRight([span(repeats, style)], 7),
    ...fitRight([span(size, style)], 8),
  ];
}

function fileLine(name: string, file: Pick<Hotspot, 'reads' | 'repeats' | 'bytes'>, most: number, width: number): Line {
  const cells = (count: number): number => Math.ceil(count * Math.min(1, barWidth(width) / most));
  const wasted = Math.min(cells(file.repeats), Math.max(0, cells(file.reads) - 1));
  const bar = [span('█'.repeat(cells(file.reads) - wasted), 'busy'), span('░'.repeat(wasted), 'bad')];
  const figures: [string, string] = [file.repeats > 0 ? String(file.repeats) : '', byteSize(file.bytes)];
  return columns(width, pathLine(name, nameWidth(width)), `${file.reads}×`, bar, figures, 'plain');
}

function partLines(name: string, parts: readonly PartReads[], width: number): Line[] {
  const hottest = new Set(parts.toSorted((a, b) => b.reads - a.reads).slice(0, MAX_PARTS));
  const note = parts.length > hottest.size ? `${hottest.size} of ${parts.length} ranges` : 'lines read';
  return [
    rule(width, pathLine(name, width - note.length - 9), note),
    ...parts.filter((part) => hottest.has(part)).map((part) => [span(partText(part))]),
  ];
}

const partText = ({ label, reads }: PartReads): string =>
  `${label.padStart('whole file'.length)}  ${'■'.repeat(Math.min(reads, PART_BAR))} ${reads}×`;

function fileOpening(title: string, file: Hotspot): Opening {
  const waste = file.repeats > 0 ? `; ${counted(file.repeats, 'repeat')} cost ${byteSize(file.repeatBytes)}` : '';
  const texts = [file.path, `${counted(file.reads, 'read')}, ${byteSize(file.bytes)}${waste}`, ''];
  return { kind: 'text', title, passages: [...texts, ...partsRead(file).map(partText)].map((text) => ({ text })) };
}
