import { parse, type Statement } from 'unbash';

/** In UTF-16 units. It is as much as Linux lets one argument hold. A longer command is not parsed. */
export const MAX_COMMAND_LENGTH = 128 * 1024;

/** A command's length times its substitutions: the parser scans the rest again for each `$(` that is left open. */
const MAX_RESCANNED_LENGTH = 1_000_000;

/** How deep groups, loops and shells within shells are followed. */
export const MAX_NESTING = 32;

/** The most reads and changes that are kept of one command. */
export const MAX_EFFECTS = 256;

export function isPastLimits(script: string): boolean {
  if (script.length > MAX_COMMAND_LENGTH) return true;
  return (script.match(/[$<>]\(/g)?.length ?? 0) * script.length > MAX_RESCANNED_LENGTH;
}

/** Nothing for a script that is past the limits or that a shell would refuse. */
export function parseScript(script: string): readonly Statement[] | undefined {
  if (isPastLimits(script)) return undefined;
  const { commands, errors } = parse(script);
  return errors?.length ? undefined : commands;
}

/** The parser limits most nesting itself, but not all: thousands of `function` keywords overflow its stack. */
export function unlessTooDeep<Result>(follow: () => Result): Result | undefined {
  try {
    return follow();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
