// A person approves what they read, so a character that passes for another is spelled out.
import { codePointLabel, revealHidden } from './reveal.ts';

/** In a command even a quote or a dash that is not ASCII's changes what runs. */
const WORD_OR_SIGN = /[\p{L}\p{M}\p{N}]+|[^\0-\x7f]/gu; // oxlint-disable-line no-control-regex
/** Dashes, quotes, slashes, dots and bars that pass for ASCII's, and its full-width and mathematical copies. */
const LIKE_ASCII_SIGN =
  /[\p{Pd}\p{Pi}\p{Pf}\u00b4\u01c0-\u01c3\u02b9-\u02df\u037e\u0589\u05c3\u201a\u201e\u2024\u2032-\u2037\u2044\u204e\u2212\u2215-\u2217\u2223\u2236\u223c\u2571\u29f8\u3002\ua789\ufe50-\ufe6b\uff01-\uff5e]/u;
/** The alphabets that share most of their shapes with Latin, and the Latin letters that pass for plain ones. */
const LIKE_ASCII_LETTER =
  /[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Armenian}\p{sc=Cherokee}\p{sc=Lisu}\p{sc=Coptic}\u0131\u0237\u0250-\u02af\u1d00-\u1d7f]/u;
/** The Cyrillic and Greek letters of which a whole word can pass for a Latin one, as `соре` does. */
const ONLY_TWINS = /^[аеорсухіјѕһԁӏԛԝАВЕКМНОРСТХІЈЅΑΒΕΖΗΙΚΜΝΟΡΤΥΧον\d]+$/u;

/** For a command, a path or an address. Words of other languages stay as they are unless they could pass for ASCII. */
export function revealLookAlikes(text: string): string {
  return revealHidden(text).replace(WORD_OR_SIGN, (word) => {
    const couldPass = /[a-z]/i.test(word) || ONLY_TWINS.test(word);
    const isLookAlike = (character: string): boolean =>
      LIKE_ASCII_SIGN.test(character) ||
      /^[!-~]+$/.test(character.normalize('NFKC')) ||
      (couldPass && LIKE_ASCII_LETTER.test(character));
    return word.replace(/[^ -~]/gu, (character) => (isLookAlike(character) ? codePointLabel(character) : character));
  });
}
