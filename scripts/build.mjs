// Bundles the command into dist/, or into the folder given as the first argument.
import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { lazyLibraries } from './lazy-libraries.mjs';
import { licencesText, noteBundledPackages } from './licences.mjs';
import { precomputed } from './precomputed.mjs';

const SQLITE = '@sqlite.org/sqlite-wasm';
const root = join(import.meta.dirname, '..');
const outdir = resolve(process.argv[2] ?? join(root, 'dist'));
// The folder is emptied first, so it must hold nothing but an earlier build.
if (
  process.argv[2] !== undefined &&
  existsSync(outdir) &&
  readdirSync(outdir).length > 0 &&
  !existsSync(join(outdir, 'main.js.map'))
)
  throw new Error(`${outdir} is neither empty nor an earlier build`);
/** As long as a real id, so that setting it moves no column of the source map. */
const UNSET_ID = 'unset build id..';

/** esbuild leaves other characters in regular expressions, and one of them doubles the source's size in memory. */
const asAscii = (code) =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** V8's code for every function, and not only for those that have run. It is tied to V8's flags, so they are put back. */
function compiledWhole(code) {
  setFlagsFromString('--no-lazy');
  // Stack traces take the file's name from the code.
  const script = new Script(code, { filename: join(outdir, 'main.js') });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

// CommonJS, because Node's ES module loader alone costs half of a bare Node's start.
const common = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
  plugins: [lazyLibraries, precomputed(/pricing\/price-list\.ts$/, [noteBundledPackages]), noteBundledPackages],
  // SQLite is a file of its own, so that a run with no database does not even read it.
  alias: { [SQLITE]: './sqlite.js' },
  external: ['./sqlite.js'],
};

const {
  outputFiles: [sourceMap, { text }],
} = await build({
  ...common,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'main.js',
  write: false,
  // For the stack traces in FLEETWATCH_LOG. Short lines keep the columns that `asAscii` moves few.
  sourcemap: 'external',
  sourcesContent: false,
  lineLimit: 200,
  define: { 'process.env.NODE_ENV': '"production"', BUILD_ID: `"${UNSET_ID}"` },
  supported: { 'dynamic-import': false },
  // src/cli/launch.ts compiles this as one function, and calls it.
  banner: { js: '(function (require, __filename, keepCode) {' },
  footer: { js: '})' },
  // Libraries ask for it only on paths that never run here.
  logOverride: { 'empty-import-meta': 'silent' },
});

// Caches are tied to this, since any change of code or library may change what the same bytes mean.
const buildId = createHash('sha256').update(text).digest('hex').slice(0, 16);
rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
const main = asAscii(text.replaceAll(UNSET_ID, buildId));
writeFileSync(join(outdir, 'main.js'), main);
writeFileSync(join(outdir, 'main.js.map'), sourceMap.text);
writeFileSync(join(outdir, `main-${process.version}-${process.arch}.code`), compiledWhole(main));
writeFileSync(join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
await build({
  ...common,
  entryPoints: { cli: 'src/cli/launch.ts', worker: 'src/features/history/scan/worker.ts' },
  outdir,
  define: { BUILD_ID: `"${buildId}"` },
});
await build({
  ...common,
  alias: {},
  stdin: { contents: `module.exports = require('${SQLITE}').default`, resolveDir: root },
  outfile: join(outdir, 'sqlite.js'),
  // It finds its WebAssembly beside itself.
  define: { 'import.meta.url': 'ownUrl' },
  banner: { js: "const ownUrl = require('node:url').pathToFileURL(__filename).href;" },
});
copyFileSync(join(root, 'node_modules', SQLITE, 'dist/sqlite3.wasm'), join(outdir, 'sqlite3.wasm'));
writeFileSync(join(outdir, 'THIRD-PARTY-LICENCES.txt'), licencesText());
chmodSync(join(outdir, 'cli.js'), 0o755);
if (process.argv[2] === undefined) await (await import('./contract.mjs')).writeContract(outdir);
