// Tells what a person typed from the rest of what Claude Code files as the user's.
import { typedWords } from '../../shared/typed.ts';

const PASTE_MARK = /<\/?pasted_content[^<>]*>\n?/g;

/** `undefined` where none of it was typed. */
export function typedText(texts: readonly string[]): string | undefined {
  // A command's own text may follow it, as a further part.
  const command = texts.find((text) => text.startsWith('<command-message>'));
  const parts = (command ? [command] : texts).map(typedWords).filter(Boolean);
  return parts.join('\n').replace(PASTE_MARK, '').trim() || undefined;
}
