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
  const lines = has(args, 'n', 'quiet', 'silent') ? printedLines(script) : linesLeft(script);
  return { kind: 'reader', files, extent: lines ?? namedExtent(`sed ${script}`), asOne: !has(args, 's', 'separate') };
}

/** The lines that a script such as `1,20p;40,+5p;46q` prints under `-n`. */
function printedLines(script: string): Extent | undefined {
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
  return kept ? printedLines(`${kept}p`) : undefined;
}
