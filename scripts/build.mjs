// Bundles the command into dist/, or into the folder given as the first argument.
import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { inkRows } from './ink-rows.mjs';

const root = join(import.meta.dirname, '..');
const outdir = resolve(process.argv[2] ?? join(root, 'dist'));

/** Checkpoints are tied to this, since any change of code or library may change what the same bytes mean. */
function buildId() {
  const sources = readdirSync(join(root, 'src'), { recursive: true }).filter((path) => path.endsWith('.ts'));
  const hash = createHash('sha256').update(readFileSync(join(root, 'package.json')));
  for (const path of sources.sort()) hash.update(readFileSync(join(root, 'src', path)));
  return hash.digest('hex').slice(0, 16);
}

rmSync(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: { cli: 'src/cli/main.ts' },
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  plugins: [inkRows],
  define: {
    'process.env.NODE_ENV': '"production"',
    BUILD_ID: JSON.stringify(buildId()),
    __filename: 'import.meta.url',
  },
  // Bundled CommonJS libraries still require Node's own modules, and one reads `__filename`.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  external: ['react-devtools-core'],
  logLevel: 'warning',
});
chmodSync(join(outdir, 'cli.js'), 0o755);
if (process.argv[2] === undefined) await (await import('./contract.mjs')).writeContract(outdir);
