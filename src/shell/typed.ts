import { parseScript, unlessTooDeep } from './parse.ts';
import { quoteArgv } from './quote.ts';
import { programName, toWord } from './words.ts';

const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash', 'ksh', 'ash']);

/** What a person would type: `ls` for `["/bin/bash", "-lc", "ls"]`, and for the string `/bin/bash -lc 'ls'`. */
export function typedCommand(command: string | readonly string[]): string {
  const argv = typeof command === 'string' ? (unlessTooDeep(() => wrapperArgv(command)) ?? []) : command;
  const script = argv.length - 1 === scriptIndex(argv) ? argv.at(-1) : undefined;
  return script ?? (typeof command === 'string' ? command : quoteArgv(command));
}

/** Where the script is in the argv of a shell that was given `-c`. */
export function scriptIndex(argv: readonly string[]): number | undefined {
  if (!SHELLS.has(programName(argv[0] ?? ''))) return undefined;
  let runsScript = false;
  for (let index = 1; index < argv.length; index++) {
    const word = argv[index] ?? '';
    if (!/^[-+]\S+$/.test(word)) return runsScript ? index : undefined;
    runsScript ||= /^-[a-z]*$/.test(word) && word.includes('c');
    if (/^[-+][a-z]*o$/i.test(word)) index++;
  }
  return undefined;
}

/** The words of a line that only starts a shell; none for any other line, so that nothing that it does is hidden. */
function wrapperArgv(line: string): string[] {
  const [first, second] = (/^\s*\S{0,200}sh\s+-/.test(line) && parseScript(line)) || [];
  const only = second || first?.background ? undefined : first?.command;
  if (only?.type !== 'Command' || !only.name || only.prefix.length > 0 || only.redirects.length > 0) return [];
  const words = [only.name, ...only.args].map(toWord);
  return words.every((word) => word.known) ? words.map((word) => word.text) : [];
}
