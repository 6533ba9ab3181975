import { parse, type Statement } from 'unbash';
import { MAX_COMMAND_LENGTH, MAX_RESCANNED } from './limits.ts';

export function isPastLimits(script: string): boolean {
  if (script.length > MAX_COMMAND_LENGTH) return true;
  return (script.match(/[$<>]\(/g)?.length ?? 0) * script.length > MAX_RESCANNED;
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
