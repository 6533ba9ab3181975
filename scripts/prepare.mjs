// npm runs this after installing a checkout, and before packing one.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');

// A global install from git leaves out the dev dependencies (npm/cli#8440), and they are all that there is to bundle.
if (!existsSync(join(root, 'node_modules/esbuild'))) {
  const local = ['--global=false', '--location=project', `--prefix=${root}`];
  execFileSync('npm', ['ci', ...local, '--include=dev', '--ignore-scripts', '--loglevel=error'], {
    cwd: root,
    stdio: 'inherit',
  });
}
await import('./build.mjs');
