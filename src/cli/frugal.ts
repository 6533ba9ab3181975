import { setFlagsFromString } from 'node:v8';

/**
 * Runs a long watch with V8's optimising compiler off. Its code runs seldom and briefly, so optimising costs as much CPU
 * as all the rest, and 16 MB. Kept code is tied to the flags, so they are put back.
 */
export async function frugally<Result>(watch: () => Promise<Result>): Promise<Result> {
  setFlagsFromString('--no-opt');
  return watch().finally(() => setFlagsFromString('--opt'));
}
