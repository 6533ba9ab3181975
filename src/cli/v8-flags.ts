import { setFlagsFromString } from 'node:v8';

type Flags = readonly (readonly [wanted: string, usual: string])[];

/**
 * A watch's code runs seldom and briefly, so optimising it costs as much CPU as all the rest, and 16 MB. A single look is
 * over before the optimised code is ready.
 */
export const UNOPTIMISED: Flags = [['--no-opt', '--opt']];

/** In a run of a few seconds, optimising takes a quarter of the CPU. These halve that, for code that is nearly as fast. */
export const FOR_A_SPRINT: Flags = [
  ['--max-inlined-bytecode-size-cumulative=200', '--max-inlined-bytecode-size-cumulative=920'],
  ['--no-turbo-loop-peeling', '--turbo-loop-peeling'],
];

/** Kept code is tied to V8's flags, so they are put back afterwards. */
export async function withFlags<Result>(flags: Flags, work: () => Promise<Result>): Promise<Result> {
  for (const [wanted] of flags) setFlagsFromString(wanted);
  try {
    return await work();
  } finally {
    for (const [, usual] of flags) setFlagsFromString(usual);
  }
}
