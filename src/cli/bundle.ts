// Runs one of the bundles that lie beside this file in `dist`. Each is one function, which scripts/build.mjs wraps it in.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/**
 * What the build compiled of a bundle: every function, or only the `outline` that they lie in. It serves only the Node
 * that ran the build, so a packed package has none.
 */
export function codeFromBuild(name: string, extent: 'whole' | 'outline'): Buffer | undefined {
  const file = join(__dirname, `${name}-${extent}-${process.version}-${process.arch}.code`);
  return existsSync(file) ? readFileSync(file) : undefined;
}

/** The bundle is passed `keepCode`, which calls `onKeep` with the script. */
export function runBundle(name: string, cachedData: Buffer | undefined, onKeep?: (script: Script) => void): void {
  const filename = join(__dirname, `${name}.js`);
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  (script.runInThisContext() as (...scope: unknown[]) => void)(require, filename, () => onKeep?.(script));
}
