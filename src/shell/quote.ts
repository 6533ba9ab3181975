/** An argv as one line that a POSIX shell splits back into the same words. */
export function quoteArgv(argv: readonly string[]): string {
  return argv.map((word, index) => (isPlain(word, index) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}

// A first word with `=` would be an assignment, and zsh expands any word that opens with one.
function isPlain(word: string, index: number): boolean {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) && !(index === 0 && word.includes('='));
}
