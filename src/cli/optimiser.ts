import { setFlagsFromString } from 'node:v8';

/** V8's default, the same in Node 20, 22 and 24. */
const USUAL_MAX_OPTIMISED_BYTES = 61_440;

/**
 * Runs `work` with V8's optimising compiler off. While watching, code runs seldom and briefly, so optimising it costs as
 * much CPU as all the rest, and 16 MB. A one-shot command is over before the optimised code is ready.
 *
 * V8 rejects cached code that was made under other flags, so the flag is put back before launch.ts saves any. That rules
 * out `--no-opt`, which sets further flags in Node 22 that `--opt` does not clear.
 */
export async function withoutOptimiser<Result>(work: () => Promise<Result>): Promise<Result> {
  setFlagsFromString('--max-optimized-bytecode-size=0');
  try {
    return await work();
  } finally {
    setFlagsFromString(`--max-optimized-bytecode-size=${USUAL_MAX_OPTIMISED_BYTES}`);
  }
}
