/** A command line that sh, fish and csh all split into these words. They disagree on `\` and `!` inside quotes. */
export function commandLine(words: readonly string[]): string {
  const quote = (word: string): string => `'${word.replace(/['\\!]/g, "'\\$&'")}'`;
  return words.map((word) => (/^[\w/.:@+,-]+$/.test(word) ? word : quote(word))).join(' ');
}

/** Runs a command line on a host, with a terminal. */
export function overSsh(target: string, line: string): string[] {
  // ssh refuses a command where its config has one too.
  return ['ssh', '-t', '-o', 'RemoteCommand=none', '--', target, line];
}

/** Text that tmux shows as it is where it would expand `#{…}`, run `#(…)` or apply `#[…]`. */
export function literal(text: string): string {
  return text.replaceAll('#', '##');
}

/** One call of tmux that runs these commands in turn, and stops at the first that fails. */
export function tmux(socket: string, ...commands: (readonly string[])[]): string[] {
  // tmux ends a command at any word that ends in a semicolon.
  const escaped = commands.map((words) => words.map((word) => word.replace(/;$/, '\\;')));
  return ['tmux', '-u', '-S', socket, ...escaped.flatMap((words) => [';', ...words]).slice(1)];
}
