// A searched word as patterns: one for decoded text, and looser ones for a transcript's raw bytes. Both are made from
// the same spellings, so that the quick look at the bytes cannot miss what the text would match.
import type { BytePatterns } from '../../../machine/source/source.ts';

/** Letters that `toUpperCase` and `toLowerCase` do not lead to from the lower-case form. */
const OTHER_SPELLINGS: Readonly<Record<string, readonly string[]>> = {
  i: ['İ', 'ı'],
  ss: ['sS', 'Ss', 'ß', 'ẞ'],
  σ: ['ς'],
};
/** More letters make a byte pattern slower to compile, and hardly more selective. */
const MAX_PATTERN_LETTERS = 32;

export function splitWords(texts: readonly string[]): string[] {
  return [...new Set(texts.flatMap((text) => text.split(/\s+/)).filter(Boolean))];
}

/** Finds the word in any letter case, with its accents composed or not. */
export function textPattern(word: string): RegExp {
  return new RegExp(
    lettersOf(word)
      .map((letter) => anyOf(spellingsOf(letter).map(escaped)))
      .join(''),
  );
}

/**
 * A transcript that holds the word matches one of these. Adapters add and remove punctuation, as when they quote a
 * command, so only the word's longest run of letters is looked for. A word with none gives `undefined`.
 */
export function bytePatterns(word: string): BytePatterns | undefined {
  const [run] = (word.match(/[\p{L}\p{M}\p{N}\p{So}._-]+/gu) ?? []).sort((a, b) => b.length - a.length);
  if (!run) return undefined;
  const letters = lettersOf(run).slice(0, MAX_PATTERN_LETTERS);
  const written = letters.map((letter) => anyOf(spellingsOf(letter).flatMap(jsonForms))).join('');
  // JSON may escape an ASCII letter too, but next to no writer does. One such escape makes the file worth decoding.
  const ascii = letters.flatMap(spellingsOf).join('').match(/[!-~]/g);
  return ascii ? [written, String.raw`\\u00${anyOf(ascii.map((character) => hexOf(character).slice(2)))}`] : [written];
}

/** The word in lower case, a letter at a time. `ss` counts as one, since `ß` is spelt so in capitals. */
function lettersOf(word: string): string[] {
  const lower = word.normalize('NFC').replace(/[İı]/g, 'i').toLowerCase().replaceAll('ß', 'ss').replaceAll('ς', 'σ');
  return lower.match(/ss|./gsu) ?? [];
}

function spellingsOf(letter: string): string[] {
  const cases = [letter, letter.toUpperCase(), ...(OTHER_SPELLINGS[letter] ?? [])];
  return cases.flatMap((spelling) => [spelling, spelling.normalize('NFD')]);
}

/** As it is, or with `\u` escapes. A tool's input is often JSON inside a JSON string, which doubles the backslash. */
function jsonForms(spelling: string): string[] {
  const lowerAscii = spelling.replace(/[A-Z]/g, (capital) => capital.toLowerCase());
  const plain = lowerAscii.replaceAll('.', '[.]');
  return [plain, plain.replace(/[^!-~]/g, (unit) => String.raw`\\+u${hexOf(unit)}`)];
}

const hexOf = (unit: string): string => unit.charCodeAt(0).toString(16).padStart(4, '0');
const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function anyOf(alternatives: readonly string[]): string {
  const distinct = [...new Set(alternatives)];
  return distinct.length === 1 ? distinct.join('') : `(${distinct.join('|')})`;
}
