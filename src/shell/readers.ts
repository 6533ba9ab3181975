import { WHOLE_FILE, type Extent, type LineRange } from './command.ts';
import { excerpt, numbered } from './extent.ts';
import { has, splitArguments, valuesOf, type Word } from './words.ts';
import type { Role } from './behaviour.ts';

/** A program that prints whole files. `valued` names its options that take a value. */
export function pager(...valued: string[]): (words: Word[]) => Role {
  return (words) => {
    const { operands } = splitArguments(words, valued);
    return { kind: 'reader', files: operands.filter(({ text }) => !text.startsWith('+')), extent: WHOLE_FILE };
  };
}

export function head(words: Word[]): Role {
  const { files, amount, unit } = amountOf(words);
  const lines = unit === 'lines' && /^\d+$/.test(amount) ? numbered([{ from: 1, to: Number(amount) }]) : undefined;
  return { kind: 'reader', files, extent: lines ?? excerpt(`first ${amount} ${unit}`) };
}

export function tail(words: Word[]): Role {
  const { files, amount, unit } = amountOf(words);
  const from = unit === 'lines' && /^\+\d+$/.test(amount) ? Math.max(1, Number(amount)) : NaN;
  const name = unit === 'lines' ? `last ${amount}` : `last ${amount} bytes`;
  return { kind: 'reader', files, extent: numbered([{ from, to: Infinity }]) ?? excerpt(name) };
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

export function bat(words: Word[]): Role {
  const args = splitArguments(words, BAT_VALUED);
  return { kind: 'reader', files: args.operands, extent: spans(valuesOf(args, 'r', 'line-range')) };
}

const RTK_VALUED = 'l level m max-lines tail-lines lines'.split(' ');

export function rtkRead(words: Word[]): Role {
  const args = splitArguments(words, RTK_VALUED);
  const [most] = valuesOf(args, 'm', 'max-lines');
  const [last] = valuesOf(args, 'tail-lines');
  const filtered = has(args, 'l', 'level') && valuesOf(args, 'l', 'level')[0]?.text !== 'none';
  let extent = spans(valuesOf(args, 'lines'));
  if (last) extent = excerpt(`last ${last.text}`);
  // It chooses the lines that it keeps, so they are not simply the first.
  else if (most) extent = excerpt(`at most ${most.text} lines`);
  else if (filtered) extent = excerpt('filtered');
  return { kind: 'reader', files: args.operands, extent };
}

/** Ranges written as `30:40`, `30-40`, `:40`, `30:`, `30:+10` or `30`. None is the whole file. */
function spans(words: Word[]): Extent {
  if (words.length === 0) return WHOLE_FILE;
  return numbered(words.map(({ text }) => span(text))) ?? excerpt(`lines ${words.map(({ text }) => text).join(',')}`);
}

function span(text: string): Required<LineRange> {
  if (/^\d+$/.test(text)) return { from: Number(text), to: Number(text) };
  const [, first, plus, last] = /^(\d*)(?::|(?<=\d)-)(\+?)(\d*)$/.exec(text) ?? [];
  const from = first === '' ? 1 : Number(first);
  return { from, to: last === '' ? Infinity : Number(last) + (plus ? from : 0) };
}
