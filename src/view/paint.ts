import { Chalk } from 'chalk';
import type { Line, Style } from './line.ts';

const chalk = new Chalk({ level: 1 });

// The terminal's own palette, without the yellow, blue, white and black that vanish on a light or a dark background.
const BRUSHES: Record<Style, (text: string) => string> = {
  plain: (text) => text,
  faint: chalk.dim,
  strong: chalk.bold,
  selected: chalk.inverse,
  urgent: chalk.magenta.bold,
  bad: chalk.red,
  good: chalk.green,
  busy: chalk.cyan,
};

export function paint(line: Line, colour: boolean): string {
  return line
    .map(({ text, style }) => (colour ? BRUSHES[style](text) : text))
    .join('')
    .trimEnd();
}

/** Lines as the text of a command's output. */
export function printed(lines: readonly Line[], colour: boolean): string {
  return lines.map((line) => `${paint(line, colour)}\n`).join('');
}

export function wantsColour({ stdout, env }: { stdout: { isTTY?: boolean }; env: NodeJS.ProcessEnv }): boolean {
  return stdout.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
}
