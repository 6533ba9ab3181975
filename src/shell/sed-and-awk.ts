import { WHOLE_FILE, type Extent, type LineRange } from './command.ts';
import { namedExtent, lineExtent } from './extent.ts';
import { has, splitArguments, valuesOf, type Word } from './words.ts';
import type { Behaviour } from './behaviour.ts';

export function sed(words: Word[]): Behaviour {
  // BSD's `-i` takes its suffix as a word of its own, and GNU's as the rest of the same word.
  const portable = words
    .filter(({ text }, index) => !(words[index - 1]?.text === '-i' && /^(\.\w+)?$/.test(text)))
    .map((word) => (/^-[nErsuz]*i/.test(word.text) ? { ...word, text: '-i' } : word));
  const args = splitArguments(portable, ['e', 'f', 'l', 'expression', 'file']);
  const given = valuesOf(args, 'e', 'expression', 'f', 'file');
  const scripts = given.length > 0 ? given : args.operands.slice(0, 1);
  const files = args.operands.slice(given.length > 0 ? 0 : 1);
  if (has(args, 'i', 'in-place')) return { kind: 'task', category: 'edit', changes: files };

  const script = scripts.map(({ text }) => text).join(';');
  const lines = has(args, 'n', 'quiet', 'silent') ? linesPrintedBySed(script) : linesLeft(script);
  return { kind: 'reader', files, extent: lines ?? namedExtent(`sed ${script}`), asOne: !has(args, 's', 'separate') };
}

/** The lines that a script such as `1,20p;40,+5p;46q` prints under `-n`. */
function linesPrintedBySed(script: string): Extent | undefined {
  const ranges: Required<LineRange>[] = [];
  let stop = Infinity;
  for (const command of script.split(/[;\n]/).map((text) => text.replace(/\s+/g, ''))) {
    const [, from, plus, to = from] = /^(\d+)(?:,(\+?)(\d+|\$))?p$/.exec(command) ?? [];
    if (from) {
      const last = to === '$' ? Infinity : Number(to) + (plus ? Number(from) : 0);
      ranges.push({ from: Number(from), to: Math.max(Number(from), last) });
    } else if (command === 'p') ranges.push({ from: 1, to: Infinity });
    else if (/^\d+q$/.test(command)) stop = Math.min(stop, parseInt(command, 10));
    else if (command !== '') return undefined;
  }
  return lineExtent(
    ranges.filter(({ from }) => from <= stop).map(({ from, to }) => ({ from, to: Math.min(to, stop) })),
  );
}

/** Without `-n`, every line is printed unless the script quits or deletes it. */
function linesLeft(script: string): Extent | undefined {
  if (/^(\d+(,\d+)?p)?$/.test(script)) return WHOLE_FILE;
  const [, last] = /^(\d+)q$/.exec(script) ?? [];
  if (last) return lineExtent([{ from: 1, to: Number(last) }]);
  const [, kept] = /^(\d+(?:,(?:\d+|\$))?)!d$/.exec(script) ?? [];
  return kept ? linesPrintedBySed(`${kept}p`) : undefined;
}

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
  const extent = text.length <= MAX_PROGRAM_LENGTH ? linesPrintedByAwk(text.replace(/\s+/g, '')) : undefined;
  if (extent) return { kind: 'reader', files, extent, asOne: !text.includes('FNR') };
  return files.length > 0
    ? { kind: 'task', category: 'other' }
    : { kind: 'filter', extent: namedExtent(`awk ${text}`) };
}

function linesPrintedByAwk(program: string): Extent | undefined {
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
