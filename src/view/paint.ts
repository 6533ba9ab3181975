import { Chalk } from 'chalk';
import type { Line, Style } from './line.ts';

const chalk = new Chalk({ level: 2 });

// The terminal's own palette, without the yellow, blue, white and black that vanish on a light or a dark background.
const ANSI_STYLES: Record<Style, (text: string) => string> = {
  plain: (text) => text,
  faint: chalk.dim,
  strong: chalk.bold,
  selected: chalk.inverse,
  urgent: chalk.magenta.bold,
  bad: chalk.red,
  // The palette has no other colour that reads on both, so this orange comes from the 256.
  warning: chalk.ansi256(166),
  emphasis: chalk.italic,
  code: chalk.cyan,
  good: chalk.green,
  busy: chalk.cyan,
};

export const paint = (line: Line, colour: boolean): string =>
  line.map(({ text, style }) => (colour ? ANSI_STYLES[style](text) : text)).join('');

/** Lines as the text of a command's output. */
export const printed = (lines: readonly Line[], colour: boolean): string =>
  lines.map((line) => `${paint(line, colour).trimEnd()}\n`).join('');

export function wantsColour({ stdout, env }: { stdout: { isTTY?: boolean }; env: NodeJS.ProcessEnv }): boolean {
  return stdout.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
}
