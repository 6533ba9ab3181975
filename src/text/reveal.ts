// A person approves what they read, so a character that cannot be seen is spelled out.

/** Controls but tab and newline, marks that reorder or take no space, and blanks other than the plain space. */
const HIDDEN = /[^\P{C}\t\n]|[^\P{Z} ]|[\p{Default_Ignorable_Code_Point}\u2800]/gu;
/** Joiners and variation selectors are part of how an emoji is drawn, and hide nothing there. */
const EMOJI_OR_HIDDEN = new RegExp(
  `(\\p{Extended_Pictographic}\\ufe0f?(?:\\u200d\\p{Extended_Pictographic}\\ufe0f?)*)|${HIDDEN.source}`,
  'gu',
);

export function codePointLabel(character: string): string {
  return `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}>`;
}

/** Nothing is dropped, and nothing is left that a terminal would act on. */
export function revealHidden(text: string): string {
  return text.replace(EMOJI_OR_HIDDEN, (found, emoji: string | undefined) => emoji ?? codePointLabel(found));
}
