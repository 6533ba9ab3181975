import { stripVTControlCharacters } from 'node:util';

// Controls other than tab and newline, and the marks that reorder or break a line unseen.
const UNSAFE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Untrusted text with nothing in it that a terminal would act on. Tabs and newlines stay. */
export function clean(untrusted: string): string {
  // Half of a surrogate pair has no UTF-8 form, and as a JSON escape it makes jq reject the whole document.
  const text = untrusted.toWellFormed();
  if (text.search(UNSAFE) < 0) return text;
  return stripVTControlCharacters(text).replace(UNSAFE, (mark) => (mark === '\u2028' || mark === '\u2029' ? '\n' : ''));
}

/** The same, on one line. */
export function oneLine(text: string): string {
  return clean(text)
    .replace(/\s\s+|[^\S ]/g, ' ')
    .trim();
}

/** At most `length` UTF-16 units, in a string of its own: a slice would keep the whole original alive. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const splitsPair = (text.codePointAt(length - 2) ?? 0) > 0xffff;
  return [text.slice(0, length - (splitsPair ? 2 : 1)), '…'].join('');
}

/** For a reply on one line, where Markdown's marks are only clutter. */
export const withoutMarkdown = (text: string): string => text.replace(/\*\*|`+|^#+ /gm, '');
