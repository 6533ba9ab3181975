import type { ReactElement } from 'react';
import { relativeTo } from '../../src/session/describe.ts';
import { hotspots, summariseReads, type Hotspot } from '../../src/session/reads/hotspots.ts';
import { partsRead, type PartReads } from '../../src/session/reads/slices.ts';
import type { SessionState } from '../../src/session/state.ts';
import { counted } from '../../src/text/counts.ts';
import { timeOfDay } from '../../src/view/clock.ts';
import { faint, span, type RowCell, type Line } from '../../src/view/line.ts';
import { byteSize, roughly } from '../../src/view/numbers.ts';
import { pathLine } from '../../src/view/paths.ts';
import { clamp, sum } from '../../src/view/window.ts';
import { wrap } from '../../src/view/wrap.ts';
import { Cells, Lines, Rule } from '../layout.tsx';
import type { Block, OpenTarget, SectionDefinition, SectionItem } from './Section.tsx';

/** Past this many files, those read once share a row. */
const MAX_LISTED_FILES = 8;
const MAX_LISTED_RANGES = 5;
const MAX_RANGE_BAR_WIDTH = 20;
const LEGEND = [
  span('█', 'busy'),
  faint(' new or changed lines   '),
  span('░', 'bad'),
  faint(' repeat of unchanged lines'),
];

export const hotspotsSection: SectionDefinition = {
  name: 'hotspots',
  column: 'right',
  content({ row: { state } }) {
    const files = hotspots(state.session.reads);
    const nameOf = ({ path }: Hotspot): string => relativeTo(state.session.meta.cwd, path);
    const listed = files.length > MAX_LISTED_FILES ? files.filter((file, rank) => file.reads > 1 || rank < 3) : files;
    const rest = files.slice(listed.length);
    const items = listed.map((file): SectionItem => ({
      id: file.path,
      draw: (width) => <FileRow name={nameOf(file)} file={file} mostReads={files[0]?.reads ?? 1} width={width} />,
      open: () => rangesPage(nameOf(file), file),
    }));
    if (rest.length > 0) {
      const title = `${counted(rest.length, 'more file')} read once`;
      const total = { reads: rest.length, repeats: 0, bytes: sum(rest.map(({ bytes }) => bytes)) };
      items.push({
        id: 'once',
        draw: (width) => <FileRow name={title} file={total} mostReads={Infinity} width={width} />,
        open: () => ({ kind: 'text', title, passages: rest.map((file) => ({ text: nameOf(file) })) }),
      });
    }
    const heads = ['FILE', 'READS', '', 'REPEAT', 'READ'].map((head) => [faint(head)]);
    return {
      title: 'Read hotspots',
      note: `${counted(summariseReads(state.session.reads).reads.count, 'read')} of ${counted(files.length, 'file')}`,
      head: { draw: (width) => <Cells cells={cellsOf(heads, width)} /> },
      items,
      feet: (index, width) => [
        ...wasteBlocks(state, width),
        ...(listed[index] ? [rangesBlock(nameOf(listed[index]), listed[index])] : []),
      ],
    };
  },
};

const barWidth = (width: number): number => (width < 50 ? 0 : clamp(Math.floor(width / 5), 0, 24));
const nameWidth = (width: number): number => clamp(width - barWidth(width) - 22, 0, 60);

const cellsOf = ([name = [], reads = [], bar = [], repeats = [], size = []]: Line[], width: number): RowCell[] => [
  { line: name, width: nameWidth(width) },
  { line: reads, width: 6, alignRight: true },
  { line: bar, width: barWidth(width), gap: 1 },
  { line: repeats, width: 7, alignRight: true },
  { line: size, width: 8, alignRight: true },
];

type FileRowProps = {
  name: string;
  file: Pick<Hotspot, 'reads' | 'repeats' | 'bytes'>;
  mostReads: number;
  width: number;
};

function FileRow({ name, file: { reads, repeats, bytes }, mostReads, width }: FileRowProps): ReactElement {
  const scaled = (count: number): number => Math.ceil(count * Math.min(1, barWidth(width) / mostReads));
  const wasted = Math.min(scaled(repeats), Math.max(0, scaled(reads) - 1));
  const bar = [span('█'.repeat(scaled(reads) - wasted), 'busy'), span('░'.repeat(wasted), 'bad')];
  const figures = [[span(repeats > 0 ? String(repeats) : '')], [span(byteSize(bytes))]];
  return <Cells cells={cellsOf([pathLine(name, nameWidth(width)), [span(`${reads}×`)], bar, ...figures], width)} />;
}

function wasteBlocks({ session, clockOffset }: SessionState, width: number): Block[] {
  const { reads, repeats, compaction } = summariseReads(session.reads);
  if (repeats.count === 0) return [];
  const when = compaction?.at === undefined ? 'last' : timeOfDay(compaction.at - clockOffset);
  const waste = [
    `${repeats.count} of ${reads.count} reads ${repeats.count === 1 ? 'was a repeat' : 'were repeats'}: ${byteSize(repeats.bytes)}, about ${roughly(repeats.tokens)} tokens`,
    ...(compaction?.repeats ? [`${compaction.repeats} of those came after the ${when} compaction`] : []),
  ].flatMap((text) => wrap(text, width));
  return [waste, [LEGEND]].map((lines) => ({ height: lines.length, draw: () => <Lines lines={lines} /> }));
}

function rangesBlock(name: string, file: Hotspot): Block {
  const parts = partsRead(file);
  const hottest = new Set(parts.toSorted((a, b) => b.reads - a.reads).slice(0, MAX_LISTED_RANGES));
  const note = parts.length > hottest.size ? `${hottest.size} of ${parts.length} ranges` : 'lines read';
  return {
    height: 1 + hottest.size,
    draw: (width) => (
      <>
        <Rule width={width} title={pathLine(name, width - note.length - 9)} note={note} />
        <Lines lines={parts.filter((part) => hottest.has(part)).map((part) => [span(rangeText(part))])} />
      </>
    ),
  };
}

const rangeText = ({ label, reads }: PartReads): string =>
  `${label.padStart('whole file'.length)}  ${'■'.repeat(Math.min(reads, MAX_RANGE_BAR_WIDTH))} ${reads}×`;

function rangesPage(title: string, file: Hotspot): OpenTarget {
  const waste = file.repeats > 0 ? `; ${counted(file.repeats, 'repeat')} cost ${byteSize(file.repeatBytes)}` : '';
  const texts = [file.path, `${counted(file.reads, 'read')}, ${byteSize(file.bytes)}${waste}`, ''];
  return { kind: 'text', title, passages: [...texts, ...partsRead(file).map(rangeText)].map((text) => ({ text })) };
}
