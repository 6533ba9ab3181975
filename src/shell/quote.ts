/** Which words need no quotes, and which characters must be escaped outside them. */
const SHELLS = {
  // zsh expands a word that opens with `=`.
  posix: { plain: /^[\w@%+:,./-][\w@%+=:,./-]*$/, special: /'/g },
  // For a shell that the user chose, which may be fish or csh. They disagree with sh on `\` and `!` inside quotes.
  any: { plain: /^[\w@+:,./-]+$/, special: /['\\!]/g },
};

/** An argv as one line that a shell splits back into the same words, with nothing expanded. */
export function quoteArgv(argv: readonly string[], shell: keyof typeof SHELLS = 'posix'): string {
  const { plain, special } = SHELLS[shell];
  // A first word with `=` would be an assignment.
  const isPlain = (word: string, index: number): boolean => plain.test(word) && !(index === 0 && word.includes('='));
  return argv.map((word, index) => (isPlain(word, index) ? word : `'${word.replace(special, "'\\$&'")}'`)).join(' ');
}
