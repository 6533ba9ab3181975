// A headless stream may name neither its folder nor its model, and a cost needs the model.
import { resolve } from 'node:path';
import type { Meta } from '../../session/events.ts';
import { splitArguments, valuesOf } from '../../shell/options.ts';

/** What the job's own flags say. */
export function factsInArgv(argv: readonly string[]): Meta {
  const words = argv.slice(1).map((text) => ({ text, known: true }));
  const args = splitArguments(words, ['m', 'model', 'C', 'cd', 'c']);
  return {
    cwd: resolve(valuesOf(args, 'C', 'cd').at(-1)?.text ?? ''),
    model: valuesOf(args, 'm', 'model').at(-1)?.text,
  };
}
