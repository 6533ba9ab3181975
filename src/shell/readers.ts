import { WHOLE_FILE, type Extent, type LineRange } from './command.ts';
import { namedExtent, lineExtent } from './extent.ts';
import { has, splitArguments, valuesOf, type Word } from './words.ts';
import type { Behaviour } from './behaviour.ts';

/** A program that prints whole files. `valued` names its options that take a value. */
export function pager(...valued: string[]): (words: Word[]) => Behaviour {
  return (words) => {
    const { operands } = splitArguments(words, valued);
    return { kind: 'reader', files: operands.filter(({ text }) => !text.startsWith('+')), extent: WHOLE_FILE };
  };
}

export function head(words: Word[]): Behaviour {
  const { files, amount, unit } = amountOf(words);
  const lines = unit === 'lines' && /^\d+$/.test(amount) ? lineExtent([{ from: 1, to: Number(amount) }]) : undefined;
  return { kind: 'reader', files, extent: lines ?? namedExtent(`first ${amount} ${unit}`) };
}

export function tail(words: Word[]): Behaviour {
  const { files, amount, unit } = amountOf(words);
  const from = unit === 'lines' && /^\+\d+$/.test(amount) ? Math.max(1, Number(amount)) : NaN;
  const name = unit === 'lines' ? `last ${amount}` : `last ${amount} bytes`;
  return { kind: 'reader', files, extent: lineExtent([{ from, to: Infinity }]) ?? namedExtent(name) };
}

function amountOf(words: Word[]): { files: Word[]; amount: string; unit: 'lines' | 'bytes' } {
  // `head -20` and `tail +20` are the old ways to write `-n`.
  const modern = words.map((word, index) =>
    index === 0 && /^[-+]\d+f?$/.test(word.text) ? { ...word, text: `-n${word.text.replace(/^-|f$/g, '')}` } : word,
  );
  const args = splitArguments(modern, ['n', 'c', 's', 'lines', 'bytes', 'pid', 'sleep-interval']);
  const bytes = valuesOf(args, 'c', 'bytes').at(-1);
  const amount = bytes ?? valuesOf(args, 'n', 'lines').at(-1);
  return { files: args.operands, amount: amount?.text ?? '10', unit: bytes ? 'bytes' : 'lines' };
}

const BAT_VALUED = 'r line-range l language H highlight-line m map-syntax style theme color paging wrap tabs'.split(
  ' ',
);

export function bat(words: Word[]): Behaviour {
  const args = splitArguments(words, BAT_VALUED);
  return { kind: 'reader', files: args.operands, extent: extentOfRanges(valuesOf(args, 'r', 'line-range')) };
}

const RTK_VALUED = 'l level m max-lines tail-lines lines'.split(' ');

export function rtkRead(words: Word[]): Behaviour {
  const args = splitArguments(words, RTK_VALUED);
  const [most] = valuesOf(args, 'm', 'max-lines');
  const [last] = valuesOf(args, 'tail-lines');
  const filtered = has(args, 'l', 'level') && valuesOf(args, 'l', 'level')[0]?.text !== 'none';
  let extent = extentOfRanges(valuesOf(args, 'lines'));
  if (last) extent = namedExtent(`last ${last.text}`);
  // With --max-lines rtk picks which lines to keep, so they need not be the first ones.
  else if (most) extent = namedExtent(`at most ${most.text} lines`);
  else if (filtered) extent = namedExtent('filtered');
  return { kind: 'reader', files: args.operands, extent };
}

/** Ranges written as `30:40`, `30-40`, `:40`, `30:`, `30:+10` or `30`. None is the whole file. */
function extentOfRanges(words: Word[]): Extent {
  if (words.length === 0) return WHOLE_FILE;
  return (
    lineExtent(words.map(({ text }) => parseRange(text))) ??
    namedExtent(`lines ${words.map(({ text }) => text).join(',')}`)
  );
}

function parseRange(text: string): Required<LineRange> {
  if (/^\d+$/.test(text)) return { from: Number(text), to: Number(text) };
  const [, first, plus, last] = /^(\d*)(?::|(?<=\d)-)(\+?)(\d*)$/.exec(text) ?? [];
  const from = first === '' ? 1 : Number(first);
  return { from, to: last === '' ? Infinity : Number(last) + (plus ? from : 0) };
}
