// A person approves what they read, so a character that cannot be seen is spelled out.

export function codePointLabel(character: string): string {
  return `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}>`;
}

/** Nothing is dropped, and nothing is left that a terminal would act on. */
export function revealHidden(text: string): string {
  // Joiners and variation selectors are part of how an emoji is drawn, and hide nothing there. The rest are controls but
  // tab and newline, marks that reorder or take no space, and blanks other than the plain space. Building the pattern takes
  // a millisecond, which a run with no request need not spend.
  const emojiOrHidden =
    /(\p{Extended_Pictographic}\ufe0f?(?:\u200d\p{Extended_Pictographic}\ufe0f?)*)|[^\P{C}\t\n]|[^\P{Z} ]|[\p{Default_Ignorable_Code_Point}\u2800]/gu;
  return text.replace(emojiOrHidden, (found, emoji: string | undefined) => emoji ?? codePointLabel(found));
}
