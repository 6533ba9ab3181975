import type { CommandArgument, WordPart } from 'unbash';

/** One word of a command. Where it is not `known`, the shell would expand it, and `text` is only how it was written. */
export interface Word {
  text: string;
  known: boolean;
}

export function toWord(argument: CommandArgument): Word {
  if (argument.type === 'Assignment') return { text: argument.text, known: false };
  const { text } = argument;
  if (/^[\w@%+=:,./-]+$/.test(text)) return { text, known: true };
  const namesAnotherHome = /^~[^/]/.test(text);
  return { text: argument.value, known: !namesAnotherHome && (argument.parts?.every(isLiteral) ?? true) };
}

function isLiteral(part: WordPart): boolean {
  if (part.type === 'DoubleQuoted') return part.parts.every(isLiteral);
  return part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted';
}

/** `/usr/bin/sed` is `sed`. */
export function programName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export interface Arguments {
  /** In order, without their dashes. */
  options: ParsedOption[];
  operands: Word[];
}

interface ParsedOption {
  name: string;
  value?: Word;
}

/**
 * Splits a program's arguments as getopt does. `valued` names the options that take a value. With `inOrder`, the first
 * operand ends the options, as it does for a program that runs another.
 */
export function splitArguments(words: readonly Word[], valued: readonly string[] = [], inOrder = false): Arguments {
  const options: ParsedOption[] = [];
  const operands: Word[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as Word;
    if (word.text === '--') return { options, operands: operands.concat(words.slice(index + 1)) };
    if (word.text === '-' || !word.text.startsWith('-')) {
      if (inOrder) return { options, operands: words.slice(index) };
      operands.push(word);
      continue;
    }
    if (word.text.startsWith('--')) options.push(longOption(word));
    else addShortOptions(options, word, valued);
    const last = options.at(-1);
    if (last && !last.value && valued.includes(last.name)) last.value = words[++index];
  }
  return { options, operands };
}

function longOption({ text, known }: Word): ParsedOption {
  const equals = text.indexOf('=');
  return equals < 0
    ? { name: text.slice(2) }
    : { name: text.slice(2, equals), value: { text: text.slice(equals + 1), known } };
}

function addShortOptions(options: ParsedOption[], { text, known }: Word, valued: readonly string[]): void {
  for (let index = 1; index < text.length; index++) {
    const name = text.charAt(index);
    if (valued.includes(name) && index + 1 < text.length) {
      options.push({ name, value: { text: text.slice(index + 1), known } });
      return;
    }
    options.push({ name });
  }
}

export function has({ options }: Arguments, ...names: string[]): boolean {
  return options.some(({ name }) => names.includes(name));
}

export function valuesOf({ options }: Arguments, ...names: string[]): Word[] {
  return options.flatMap(({ name, value }) => (value && names.includes(name) ? [value] : []));
}
