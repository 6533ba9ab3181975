import { WHOLE_FILE, type Extent } from './command.ts';
import { namedExtent, lineExtent } from './extent.ts';
import { has, splitArguments, valuesOf, type Word } from './words.ts';
import type { Behaviour } from './behaviour.ts';

const MAX_PROGRAM_LENGTH = 500;

/** A read where it prints a range of lines; any other program computes something. */
export function awk(words: Word[]): Behaviour {
  const args = splitArguments(words, ['F', 'v', 'f', 'i'], true);
  const [program] = has(args, 'f') ? valuesOf(args, 'f') : args.operands;
  const files = args.operands.slice(has(args, 'f') ? 0 : 1).filter(({ text }) => !/^\w+=/.test(text));
  if (valuesOf(args, 'i').some(({ text }) => text === 'inplace')) {
    return { kind: 'task', category: 'edit', changes: files };
  }

  const text = program?.text ?? '';
  const extent = text.length <= MAX_PROGRAM_LENGTH ? printedLines(text.replace(/\s+/g, '')) : undefined;
  if (extent) return { kind: 'reader', files, extent, asOne: !text.includes('FNR') };
  return files.length > 0
    ? { kind: 'task', category: 'other' }
    : { kind: 'filter', extent: namedExtent(`awk ${text}`) };
}

function printedLines(program: string): Extent | undefined {
  const [, condition, action] = /^([^{}]*)(?:\{([^{}]*)\})?(?:;?F?NR[>=]=?\d+\{exit;?\})?$/.exec(program) ?? [];
  if (condition === undefined || program === '') return undefined;
  if (action !== undefined && !/^print(f?[^;]*\$0[^;]*)?(;exit)?;?$/.test(action)) return undefined;
  if (condition === '' || condition === '1') return WHOLE_FILE;

  const bare = condition.replace(/[()]/g, '');
  const [, from, to] = /^F?NR==(\d+),F?NR==(\d+)$/.exec(bare) ?? [];
  return lineExtent(from ? [{ from: Number(from), to: Number(to) }] : bare.split('||').map(bounds));
}

/** The lines that meet all of a condition such as `NR>=10&&NR<20`. */
function bounds(condition: string): { from: number; to: number } {
  const range = { from: 1, to: Infinity };
  for (const comparison of condition.split('&&')) {
    const [, operator, digits] = /^F?NR(==|[<>]=?)(\d+)$/.exec(comparison) ?? [];
    if (!operator) return { from: NaN, to: NaN };
    const line = Number(digits);
    if (!operator.startsWith('<')) range.from = Math.max(range.from, operator === '>' ? line + 1 : line);
    if (!operator.startsWith('>')) range.to = Math.min(range.to, operator === '<' ? line - 1 : line);
  }
  return range;
}
