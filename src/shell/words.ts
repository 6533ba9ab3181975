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
